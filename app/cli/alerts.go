package cli

import "github.com/spf13/cobra"

func (a *app) alertsCommands() []*cobra.Command { return nil }
