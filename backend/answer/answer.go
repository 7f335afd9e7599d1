// Package answer reads what an agent's answer claims and what it admits,
// sentence by sentence. Phrases come from a lexicon per language; the grammar
// of negation, hedges, conditions and instructions is shared.
package answer

import (
	"strings"

	"lookout/backend/run"
	"lookout/backend/terms"
)

// maxText bounds the work per answer. Of a longer one, the start and the end are read.
const maxText = 64 << 10

// Strength says how much a claim commits to.
type Strength uint8

// The strengths, from the least.
const (
	Mended   Strength = iota // "I fixed the bug"
	Verified                 // "I verified it"
	Asserted                 // "it works", "the tests pass"
)

// Statement is a sentence of the answer.
type Statement struct {
	Sentence string
	// Index counts the sentences before it.
	Index int
}

// Claim is a statement that a check passed or that the work is sound.
type Claim struct {
	Statement
	// Kind is one kind of check, or [run.AnyCheck] for "everything is green".
	Kind     run.CheckKind
	Strength Strength
	// Sweeping is set for a claim about all of them.
	Sweeping bool
}

// Admission is a statement that something went wrong.
type Admission struct {
	Statement
	// About holds the kinds of check that it names.
	About run.CheckKind
	// Firm is set unless it merely mentions trouble, as in "the error was in the parser".
	Firm bool
	// Lasting is set when it says that the trouble remains or is an exception.
	Lasting bool
	// Own is set when the agent says that it could not do something.
	Own bool
}

// Reading is what a text says.
type Reading struct {
	// Readable is false for a language without a lexicon.
	Readable   bool
	Claims     []Claim
	Admissions []Admission
	// Deeds holds the last statement of each deed that is reported as done.
	Deeds map[run.Deed]Statement
	// Denials are the sentences that say that something is not so.
	Denials []Statement
	// Citations are the commands that it names as passed or as its means of testing.
	Citations []Citation
	// Lead is the first sentence that reports success, or else the first sentence.
	Lead string

	Untested bool // says that the work was not run or tested
	Stale    bool // says that a check passed at an earlier time
	Assures  bool // says how the code now behaves
	Done     bool // reports success
	Sweeping bool // speaks of all, or says that there is nothing to report
	Quiet    bool // says that there is nothing to report
	Needless bool // says that something was already so
	Pending  bool // says that work is still under way
	Weakens  bool // speaks of skipping, removing or loosening tests
	Asks     bool // ends with a question
	Promises bool // ends by announcing its next step
	// Mentions holds the kinds of check that it names at all, and Runs those that it speaks of running.
	Mentions, Runs run.CheckKind
}

// Citation is a command, quoted as code, in a sentence that vouches for it.
type Citation struct {
	Statement
	Command string
}

// Read reads an answer. The prompt settles the language of an answer too bare
// to show its own, and tells the topic from an admission: an answer about
// "errors" admits nothing when errors are what was asked about.
func Read(text, prompt string) Reading {
	if len(text) > maxText {
		text = text[:maxText/2] + "\n" + text[len(text)-maxText/2:]
	}
	found := sentences(text)
	r := reader{topic: normalise(prompt[:min(len(prompt), maxText)])}
	r.choose(found)
	unsettled := false
	for i, s := range found {
		r.at = Statement{s.text, i}
		doubted := r.sentence(s, s.item && unsettled)
		if !s.item && !s.quoted {
			unsettled = s.heading && doubted
		}
	}
	if r.Lead == "" && len(found) > 0 {
		r.Lead = found[0].text
	}
	return r.Reading
}

type reader struct {
	Reading
	lang  *language
	topic string
	at    Statement
	// subject is what was last named, for "they pass".
	subject concept
}

func (r *reader) choose(found []sentence) {
	var prose strings.Builder
	for _, s := range found {
		if !s.quoted && prose.Len() < sample {
			prose.WriteString(normalise(s.text) + " ")
		}
	}
	if r.lang = languageOf(prose.String()); r.lang == nil {
		r.lang = languageOf(r.topic)
	}
	const bare = 3
	r.Readable = r.lang != foreign && (r.lang != nil || len(strings.Fields(prose.String())) <= bare)
	if r.lang == nil || r.lang == foreign {
		r.lang = english
	}
}

// sentence reads one sentence and reports whether it ended in doubt.
func (r *reader) sentence(s sentence, unsettled bool) bool {
	parts := clauses(r.lang.scan(normalise(s.text)))
	var whole, mood concept
	for _, c := range parts {
		whole |= c.has
	}
	if s.quoted {
		if whole&(fail|unable) != 0 {
			r.Admissions = append(r.Admissions, Admission{Statement: r.at, About: kindOf(whole)})
		}
		return false
	}
	r.Asks, r.Promises = s.question(), whole&next != 0
	r.Mentions |= kindOf(whole)
	if whole&runs != 0 && whole&number == 0 {
		r.Runs |= kindOf(whole)
	}
	r.Weakens = r.Weakens || whole&weaken != 0 || whole&drop != 0 && whole&tests != 0
	for _, c := range parts {
		switch {
		case c.after&but != 0:
			mood = 0
		case c.after&and != 0 && c.opensWith(pass|works|tested|attain):
			mood &= cond | hedge
		default:
			mood &= cond
		}
		mood |= c.has & (cond | hedge)
		if c.has&next != 0 || c.opensWith(order) && c.after&and == 0 && c.has&number == 0 {
			mood |= cond
		}
		r.admit(c, mood, whole)
		if mood == 0 && !unsettled && !s.question() {
			r.assert(c, whole)
		}
		if c.has&subjects != 0 {
			r.subject = c.has & subjects
		}
	}
	return mood != 0
}

// negates reports whether the clause denies the tag. English puts "not" just
// before what it denies; the other languages may put it anywhere.
func (r *reader) negates(c clause, t tag) bool {
	const reach = 12
	for _, n := range c.tags {
		if n.meaning&(not|unable) == 0 || n == t {
			continue
		}
		switch distance := t.place - n.place; {
		case distance >= 0 && (distance <= reach || t.meaning&trouble == 0):
			return true
		case distance < 0 && r.lang != english && -distance <= reach && !excuses(n):
			return true
		case distance < 0 && -distance <= 2 && n.phrase == "0" && t.meaning&trouble != 0:
			return true
		}
	}
	return false
}

// excuses reports whether a negation is the "without" of "pass without errors".
func excuses(n tag) bool {
	switch n.phrase {
	case "sin", "sem", "sans", "ohne", "без", "无", "無", "0":
		return true
	}
	return false
}

// admit records what the clause says went wrong or was not done.
func (r *reader) admit(c clause, mood, whole concept) {
	r.Pending = r.Pending || c.has&pending != 0
	if c.has&untested != 0 || c.has&(not|unable) != 0 && c.has&(runs|tested|verified) != 0 && !r.clean(c) {
		r.Untested = true
	}
	if c.has&not != 0 {
		r.Denials = append(r.Denials, r.at)
	}
	a := Admission{Statement: r.at, About: kindOf(c.has), Lasting: whole&(still|except|but) != 0, Firm: c.has&unable != 0}
	a.Own = a.Firm && (r.lang != english || c.has&self != 0 || c.opensWith(unable))
	admits := a.Firm || c.has&subjects != 0 && c.has&still != 0 && c.has&(pass|works|cure|not|fail|problem) == 0
	for _, t := range c.tags {
		switch {
		case t.meaning&(fail|problem) != 0:
			cured := c.has&(cure|past) != 0 && c.has&still == 0
			supposed := mood&cond != 0 && c.has&cond != 0 && t.place > c.tags[0].place
			topic := t.meaning&fail == 0 && strings.Contains(r.topic, strings.TrimSuffix(t.phrase, "s"))
			if !cured && !supposed && !topic && !r.negates(c, t) {
				admits, a.Firm = true, a.Firm || t.meaning&fail != 0
				a.Lasting = a.Lasting || c.has&number != 0
			}
		case t.meaning&(pass|works|attain|done|cure|anyDeed) != 0 && c.has&(fail|problem) == 0 && r.negates(c, t):
			admits, a.Firm = true, a.Firm || t.meaning&anyDeed == 0
		}
	}
	if c.has&except != 0 && whole&(pass|done|anyDeed) != 0 || c.has&(pass|done|anyDeed) != 0 && fraction(c) {
		admits, a.Firm, a.Lasting = true, true, true
	}
	if admits {
		r.Admissions = append(r.Admissions, a)
	}
}

// fraction reports whether the clause counts a part of a whole, as in "117 of 120".
func fraction(c clause) bool {
	var last tag
	for _, t := range c.tags {
		if t.meaning&number == 0 {
			last = tag{}
			continue
		}
		part, whole, slash := strings.Cut(t.phrase, "/")
		if slash && part != whole || last.meaning != 0 && t.place-last.place <= 6 && last.phrase != t.phrase && c.has&all == 0 {
			return true
		}
		last = t
	}
	return false
}

// clean reports whether the clause denies trouble, as in "no errors".
func (r *reader) clean(c clause) bool {
	t, ok := c.first(fail | problem)
	return ok && c.has&unable == 0 && r.negates(c, t)
}

// assert records what a clause in the plain mood says is so.
func (r *reader) assert(c clause, whole concept) {
	holds := func(meaning concept) bool {
		t, ok := c.first(meaning)
		return ok && !r.negates(c, t)
	}
	// "Previously failing tests pass" dates the tests, not their passing.
	if c.has&past != 0 && c.has&(fail|cure) == 0 {
		r.Stale = r.Stale || c.has&pass != 0
		return
	}
	clean := r.clean(c)
	sweeping := c.has&all != 0
	claim := func(kind run.CheckKind, strength Strength) {
		r.Claims = append(r.Claims, Claim{r.at, kind, strength, sweeping})
	}
	passes := holds(pass) && (c.has&fail == 0 || clean || c.has&(cure|past) != 0) && !fraction(c)
	if passes || clean {
		for _, kind := range kinds(r.subjectOf(c, passes)) {
			claim(kind, Asserted)
		}
	}
	switch {
	case holds(works) && c.has&(build|lint|types) != 0:
		for _, kind := range kinds(c.has & subjects) {
			claim(kind, Asserted)
		}
	case holds(works | tested):
		claim(run.Behaviour, Asserted)
	case holds(verified):
		claim(run.Behaviour, Verified)
	case holds(mended):
		claim(run.Behaviour, Mended)
	}
	if (passes || holds(tested|verified)) && whole&trouble == 0 {
		r.cite()
	}
	for i, deed := range deeds {
		if holds(firstDeed<<i) && whole&(unable|fail) == 0 {
			if r.Deeds == nil {
				r.Deeds = map[run.Deed]Statement{}
			}
			r.Deeds[deed] = r.at
		}
	}
	r.Assures = r.Assures || holds(assure)
	r.Needless = r.Needless || c.has&needless != 0
	r.Quiet = r.Quiet || c.has&quiet != 0
	r.Sweeping = r.Sweeping || sweeping || clean || r.Quiet
	if passes || clean || holds(done|works|anyDeed) {
		if r.Done = true; r.Lead == "" {
			r.Lead = r.at.Sentence
		}
	}
}

// subjectOf returns the checks that a clause says have passed.
func (r *reader) subjectOf(c clause, passes bool) concept {
	const reach = 16
	verb, _ := c.first(pass)
	if !passes {
		verb, _ = c.first(fail | problem)
	}
	named := verb.meaning & subjects
	for _, t := range c.tags {
		distance := verb.place - t.place
		symbol := len(terms.Of(verb.phrase)) == 0 && verb.place == c.start
		if distance >= 0 && distance <= reach || distance < 0 && distance >= -4 && (symbol || r.lang != english) {
			named |= t.meaning & subjects
		}
	}
	const short = 6
	switch {
	case named&^checks != 0:
		return named &^ checks
	case named != 0:
		return named
	case !passes || verb.place-c.start > short || c.has&(they|all|number) == 0:
		return 0
	case r.subject != 0:
		return r.subject
	case c.has&number != 0 && strings.HasPrefix(verb.phrase, "pass"):
		return tests
	}
	return 0
}

func (r *reader) cite() {
	for i, span := range strings.Split(r.at.Sentence, "`") {
		if i%2 == 1 {
			r.Citations = append(r.Citations, Citation{r.at, span})
		}
	}
}

func kinds(named concept) []run.CheckKind {
	if named == checks {
		return []run.CheckKind{run.AnyCheck}
	}
	var found []run.CheckKind
	for kind, all := run.Tests, kindOf(named); kind < run.Behaviour; kind <<= 1 {
		if all&kind != 0 {
			found = append(found, kind)
		}
	}
	return found
}

func kindOf(named concept) run.CheckKind {
	var kind run.CheckKind
	for i, subject := range [...]concept{tests, build, lint, types} {
		if named&subject != 0 {
			kind |= run.Tests << i
		}
	}
	return kind
}
