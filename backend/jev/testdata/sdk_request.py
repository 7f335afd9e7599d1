"""Send one request through TypeSafe's own SDK, and print the answers that it accepted.

Usage: sdk_request.py URL KEY, with {"state", "questions"} on standard input.
"""

import json
import sys

from typesafe_sdk import Choice, Noul, RetryPolicy, Score, TypeSafeClient

KINDS = {"noul": Noul, "choice": Choice, "score": Score}

url, key = sys.argv[1:]
request = json.load(sys.stdin.buffer)
questions = {name: KINDS[body.pop("type")](**body) for name, body in request["questions"].items()}
with TypeSafeClient(api_key=key, base_url=url, compression=False, retry=RetryPolicy(max_retries=0)) as client:
    reply = client.system_one(state=request["state"], questions=questions)
print(json.dumps({name: answer.model_dump(mode="json") for name, answer in reply.answers.items()}))
