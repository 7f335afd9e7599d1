package cli

import (
	"errors"
	"net/http"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"lookout/backend/api"
)

func (a *app) purgeCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use: "purge", Short: "Delete every run and all that was learned from them", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !yes && !a.confirm(cmd.Context(), "Delete every run that Lookout has recorded, in all profiles? Settings and Hermes's own history stay.") {
				return errors.New("nothing was deleted; --yes skips the question")
			}
			var purged api.Purged
			if err := a.call(cmd.Context(), http.MethodDelete, "/api/runs", nil, &purged); err != nil {
				return err
			}
			return a.print(purged, func() { a.out.Line("Deleted %s.", english.Plural(purged.Runs, "run", "")) })
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}
