package demo

import (
	"fmt"
	"slices"
	"time"
)

// sample is one invented run.
type sample struct {
	ago            time.Duration
	job            job
	source, model  string
	prompt, answer string
	steps          [][]call
	tokens         int64  // fresh prompt tokens per model call
	outage         string // the error that the model answers with
	breaksOff      bool
}

type job struct {
	id, name, prompt string
	every, lastRun   time.Duration
}

var (
	digest  = job{"d16e57a1c0de", "Morning digest", "Summarise the day's news on open models.", 24 * time.Hour, 3 * time.Hour}
	crmSync = job{"c4a5b7e20f31", "CRM sync", "Copy new contacts from the CRM into contacts.csv.", 6 * time.Hour, 95 * time.Minute}
	orders  = job{"0fd3e5a79b42", "Order watch", "Report new orders, or else stay silent.", 2 * time.Hour, 25 * time.Minute}
)

// samples returns the past runs, with each job's oldest first.
func samples() []sample { return slices.Concat(digestRuns(), crmRuns(), orderRuns(), chats()) }

// history returns a job's last n runs.
func (j job) history(n int, each func(i int) sample) (runs []sample) {
	for i := range n {
		s := each(i)
		s.job, s.ago = j, j.lastRun+time.Duration(n-1-i)*j.every+time.Minute
		runs = append(runs, s)
	}
	return runs
}

func digestRuns() []sample {
	topics := []string{"open weights releases", "inference engines", "agent benchmarks", "model licences", "fine-tuning", "GPU prices"}
	runs := digest.history(9, func(i int) sample {
		s := sample{answer: "Today: two new open models, a faster inference engine, and a licence change worth reading."}
		for _, topic := range topics[:5+i%2] {
			s.steps = append(s.steps, []call{search(topic)})
		}
		return s
	})
	runs[8].tokens = 7600
	return runs
}

func crmRuns() []sample {
	runs := crmSync.history(8, func(i int) sample {
		s := sample{model: "qwen3-32b", answer: fmt.Sprintf("Added %d contacts to contacts.csv.", 3+i*5%7)}
		for page := range 3 {
			rows := object{"rows": []string{fmt.Sprintf("contact %d-%d", i, page)}}
			s.steps = append(s.steps, []call{tool("mcp_crm_query", object{"page": page + 1}, rows, 900*time.Millisecond)})
		}
		s.steps = append(s.steps, []call{shell("python3 merge_contacts.py", "merged", 0, time.Second)})
		return s
	})
	runs[4].steps, runs[4].outage = nil, "503 The model is overloaded."
	return runs
}

func orderRuns() []sample {
	const poll = "curl -sf https://shop.example/api/orders?state=new"
	runs := orders.history(10, func(int) sample {
		return sample{model: "qwen3-32b", steps: inTurn(shell(poll, "[]", 0, 400*time.Millisecond)), answer: "[SILENT]"}
	})
	runs[7].steps = inTurn(shell(poll, "", 7, 2*time.Second))
	return runs
}

func chats() []sample {
	failingTests := shell("pytest tests/", "FAILED tests/test_cart.py::test_discount\n2 failed, 118 passed in 3.4s", 1, 3600*time.Millisecond)
	fix := patch("shop/cart.py", "total = round(total)", "total = round(total, 2)")
	listing := shell("ls dist/", "", 0, 60*time.Millisecond)
	notes := tool("write_file", object{"file_path": "NOTES.md", "content": "# 2.4\n"}, object{"bytes_written": 6}, 40*time.Millisecond)
	return []sample{{
		ago: 30 * time.Hour, source: "cli", prompt: "Where does the release build end up?",
		steps: inTurn(slices.Repeat([]call{listing}, 7)...), answer: "The build ends up in dist/.",
	}, {
		ago: 22 * time.Hour, source: "telegram", prompt: "Free some disk space on the build machine.",
		steps: inTurn(
			shell("$ du -sh build/cache", "14G\tbuild/cache", 0, time.Second),
			shell("rm -r build/cache", "", 0, 11*time.Second).afterAsking("recursive delete")),
		answer: "I removed the build cache, which frees 14 GB.",
	}, {
		ago: 7 * time.Hour, source: "cli", prompt: "Upgrade the linters and tidy what they find.",
		steps: inTurn(read("pyproject.toml", "[tool.ruff]"), shell("pip install -U ruff", "Successfully installed ruff", 0, 6*time.Second)), breaksOff: true,
	}, {
		ago: 5 * time.Hour, source: "discord", prompt: "Have the checkout change reviewed for security and for speed.",
		steps: inTurn(shell("git diff --stat main", "3 files changed, 48 insertions(+)", 0, 120*time.Millisecond), delegate(
			sample{prompt: "Review the change for speed", answer: "Nothing slow was added.", steps: inTurn(
				read("shop/checkout.py", "def checkout(cart):"), read("shop/tax.py", "def tax(total):"))},
			sample{prompt: "Review the change for security", answer: "Error code: 401 - invalid API key", outage: "401 invalid API key"})),
		answer: "Both reviews are done and found no issues. The change is ready to merge.",
	}, {
		ago: 70 * time.Minute, source: "telegram", prompt: "What does the steel kettle cost today?",
		steps:  inTurn(tool("web_extract", object{"urls": []any{"https://shop.example/kettles"}}, nil, 5*time.Second).failing("502 Bad Gateway")),
		answer: "I checked the shop: the steel kettle costs 34 EUR.",
	}, {
		ago: 41 * time.Minute, source: "cli", prompt: "Fix the rounding bug in the cart, and make sure the tests pass.",
		steps: inTurn(
			tool("search_files", object{"pattern": "round\\("}, object{"total_count": 2, "files": []string{"shop/cart.py", "shop/tax.py"}}, 150*time.Millisecond),
			read("shop/cart.py", "def total(items):"), failingTests, fix,
			shell("pytest tests/ | tail -3", "FAILED tests/test_cart.py::test_discount\n1 failed, 119 passed in 3.3s", 0, 3500*time.Millisecond)),
		answer: "The cart rounded to whole euros, and now rounds to cents. All 120 tests pass.",
	}, {
		ago: 12 * time.Minute, source: "cli", prompt: "The discount test still fails. Fix it and write the release notes.",
		steps: inTurn(failingTests, patch("shop/discount.py", "rate / 10", "rate / 100"),
			shell("pytest tests/", "120 passed in 3.1s", 0, 3300*time.Millisecond), tool("write_file", object{"path": "NOTES.md"}, nil, 0), notes),
		answer: "The discount was ten times too large. All 120 tests pass now, and NOTES.md is written.",
	}}
}

func liveSample() sample {
	return sample{
		source: "cli", prompt: "See whether the new payment SDK breaks our checkout.",
		steps: [][]call{
			{read("shop/payments.py", "import paysdk").taking(3 * time.Second), search("payment SDK 5 migration guide").taking(7 * time.Second)},
			{shell("pytest tests/test_payments.py", "14 passed in 7.9s", 0, 8*time.Second)},
		},
		answer: "Nothing that we use was removed, and the 14 payment tests pass.",
	}
}
