package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"lookout/backend/hermes"
	"lookout/backend/jev"
	plugin "lookout/desktop-plugin"
)

// keptDecisions is how many cards a window that opens late still gets.
const keptDecisions = 20

// Jev asks Jev, for the agent and for the window.
type Jev struct {
	e *Engine

	mu        sync.Mutex
	decisions []JevDecision // newest first; never written to disk
}

// JevDecision is what came of one of the agent's calls. It is the data of the topic "jev".
type JevDecision struct {
	At      time.Time `json:"at"`
	Profile string    `json:"profile"`
	Session string    `json:"session,omitempty"`
	Card    jev.Card  `json:"card"`
}

// JevOverview is all that the window needs to set Jev up and to show it. It holds no key.
type JevOverview struct {
	Backends  []jev.Backend `json:"backends"`
	AccountID jev.Form      `json:"account_id"`
	GatewayID jev.Form      `json:"gateway_id"`
	Presets   []jev.Preset  `json:"presets"`
	Profiles  []JevProfile  `json:"profiles"`
	Decisions []JevDecision `json:"decisions" doc:"The agent's latest calls since the core started, newest first."`
}

// JevProfile is Jev in one profile.
type JevProfile struct {
	jev.Status
	LeftToOriginal bool `json:"left_to_original" doc:"The original Jev plugin is enabled and answers the agent instead."`
}

func (e *Engine) openJev() error {
	j := &Jev{e: e}
	e.Jev, e.tools["jev_evaluate"] = j, j.answerAgent
	e.observe(observer{purged: func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.decisions = nil
	}})
	return nil
}

func (j *Jev) answerAgent(ctx context.Context, call ToolCall) (any, error) {
	account := jev.Account{Profile: j.e.profile(call.Profile), Settings: j.e.Settings, Scope: call.Secrets}
	result := account.Evaluate(ctx, call.Args)
	decision := JevDecision{At: time.Now().UTC(), Profile: call.Profile, Session: call.Session, Card: result.Card()}

	j.mu.Lock()
	defer j.mu.Unlock()
	j.decisions = slices.Concat([]JevDecision{decision}, j.decisions[:min(len(j.decisions), keptDecisions-1)])
	j.e.Feed.Publish("jev", decision)
	return result, nil
}

// Overview makes no request of Jev.
func (j *Jev) Overview() JevOverview {
	o := JevOverview{
		Backends: jev.Backends, AccountID: jev.AccountID, GatewayID: jev.GatewayID, Presets: jev.Presets,
		Profiles: []JevProfile{},
	}
	for _, p := range hermes.Profiles(j.e.Root) {
		status := jev.Account{Profile: p, Settings: j.e.Settings}.Status()
		o.Profiles = append(o.Profiles, JevProfile{status, j.e.originalEnabled(p.Name, "jev")})
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	o.Decisions = append([]JevDecision{}, j.decisions...)
	return o
}

// account is the door through which the window reaches a profile's key.
func (j *Jev) account(profile string) (jev.Account, error) {
	if j.e.Demo {
		return jev.Account{}, invalid("the demo does not contact Jev; leave it to set Jev up")
	}
	if err := j.e.Settings.CheckProfile(profile); err != nil {
		return jev.Account{}, notFound("%v", err)
	}
	return jev.Account{Profile: j.e.profile(profile), Settings: j.e.Settings}, nil
}

// SetUp tries a key with one billed request, and saves it if the card has no failure.
func (j *Jev) SetUp(ctx context.Context, profile string, c jev.Connection, key string) (jev.Card, error) {
	account, err := j.account(profile)
	if err != nil {
		return jev.Card{}, err
	}
	return account.SetUp(ctx, c, key).Card(), nil
}

// Try puts the user's own request to Jev. Nothing of it is kept.
func (j *Jev) Try(ctx context.Context, profile string, args []byte) (jev.Card, error) {
	account, err := j.account(profile)
	if err != nil {
		return jev.Card{}, err
	}
	return account.Evaluate(ctx, args).Card(), nil
}

// InstallSkill gives a profile the skill that teaches when to ask Jev.
func (j *Jev) InstallSkill(profile string) error {
	account, err := j.account(profile)
	if err != nil {
		return err
	}
	return account.InstallSkill(plugin.Files)
}
