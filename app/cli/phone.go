package cli

import "github.com/spf13/cobra"

func (a *app) phoneCommands() []*cobra.Command { return nil }
