package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"lookout/backend/jev"
)

func (j *jevCLI) setUp(ctx context.Context, c jev.Connection) error {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return j.refuse("The set-up needs a terminal, so that the key is typed unseen. Nothing was read.",
			"Run it in your own terminal, or open Jev in Lookout's window.")
	}
	c, err := j.completeConnection(ctx, c)
	if err != nil {
		return err
	}
	if c.Backend == jev.TypeSafe && c.AccountID+c.GatewayID != "" {
		return j.refuse("Only Cloudflare has account and gateway ids.", "Leave them out, or use --backend cloudflare.")
	}
	s := c.Over(j.account.Settings.For(j.account.Profile.Name).Jev)
	if failure := jev.CheckSettings(s); failure != nil {
		return j.refuse(failure.Message, failure.Hint)
	}

	backend, _ := jev.BackendOf(s)
	j.errs.Line("One tiny request to %s will try the key, and is billed. If it works, the key is saved in %s.", backend.Host, j.account.Profile.EnvPath())
	key, err := readHidden(ctx, backend.KeyName+" (hidden)")
	if err != nil {
		return err
	}
	result := j.account.SetUp(ctx, c, key)
	saved := struct {
		jev.Result
		Saved bool `json:"credential_saved"`
	}{result, result.OK}
	if err := j.report(ctx, result, saved); err != nil {
		j.errs.Line("Nothing was saved.")
		return err
	}
	j.errs.Line("Jev is set up for profile %s.", j.account.Profile.Name)
	if !j.json && !j.account.Status().SkillInstalled && j.confirm(ctx, "Install the skill that teaches the agent when to ask Jev?") {
		return j.installSkill(ctx)
	}
	return nil
}

// completeConnection asks for what the flags left open. Whoever gave the
// backend as a flag is not asked for the optional gateway.
func (j *jevCLI) completeConnection(ctx context.Context, c jev.Connection) (_ jev.Connection, err error) {
	guided := c.Backend == ""
	if guided {
		c.Backend, err = j.askUntil(ctx, "Backend (typesafe or cloudflare)", jev.BackendID)
	}
	if err == nil && c.Backend == jev.Cloudflare && c.AccountID == "" {
		c.AccountID, err = j.askUntil(ctx, "Cloudflare account id", jev.AccountID)
	}
	if err == nil && c.Backend == jev.Cloudflare && c.GatewayID == "" && guided {
		c.GatewayID, err = j.askUntil(ctx, "AI Gateway id (empty for the default)", jev.GatewayID)
	}
	return c, err
}

func (j *jevCLI) askUntil(ctx context.Context, question string, form jev.Form) (string, error) {
	for {
		answer, err := prompt(ctx, question, func() (string, error) { return j.in.ReadString('\n') })
		if err != nil {
			return "", err
		}
		if err = form.Check(answer); err == nil {
			return answer, nil
		}
		j.errs.Line("Try again: %s.", err)
	}
}

// readHidden reads a line without echo. It restores the terminal itself,
// because an interrupted read is still waiting when the program ends.
func readHidden(ctx context.Context, question string) (string, error) {
	stdin := int(os.Stdin.Fd())
	state, err := term.GetState(stdin)
	if err != nil {
		return "", err
	}
	defer term.Restore(stdin, state) //nolint:errcheck // the terminal has gone
	defer fmt.Fprintln(os.Stderr)
	return prompt(ctx, question, func() (string, error) {
		key, err := term.ReadPassword(stdin)
		return string(key), err
	})
}

// prompt takes an interrupt or the end of input as the user's cancelling.
func prompt(ctx context.Context, question string, read func() (string, error)) (string, error) {
	fmt.Fprintf(os.Stderr, "%s: ", question)
	answers := make(chan string, 1)
	go func() {
		defer close(answers)
		if line, err := read(); err == nil {
			answers <- strings.TrimSpace(line)
		}
	}()
	select {
	case answer, ok := <-answers:
		if ok {
			return answer, nil
		}
	case <-ctx.Done():
	}
	return "", exit{status: statusInterrupted}
}
