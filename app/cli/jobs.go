package cli

import "github.com/spf13/cobra"

func (a *app) jobsCommands() []*cobra.Command { return nil }
