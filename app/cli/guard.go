package cli

import "github.com/spf13/cobra"

func (a *app) guardCommands() []*cobra.Command { return nil }
