import json


def test_a_missing_core_is_a_failure_in_jevs_shape(host):
    host.module("core").Core.binary = lambda _: None
    result = json.loads(host.tools["jev_evaluate"]({"state": "s", "preset": "relevance"}))
    assert (result["ok"], result["error"], result["execution_authorized"]) == (False, "evaluation_failed", False)
    assert "lookout setup" in result["message"]
