package cli

import "github.com/spf13/cobra"

func (a *app) rtkCommands() []*cobra.Command { return nil }
