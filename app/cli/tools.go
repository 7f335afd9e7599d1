package cli

import "github.com/spf13/cobra"

func (a *app) toolsCommands() []*cobra.Command { return nil }
