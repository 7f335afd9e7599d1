package cli

import "github.com/spf13/cobra"

func (a *app) jevCommands() []*cobra.Command { return nil }
