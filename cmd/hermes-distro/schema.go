package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/schemas"
)

func (a *app) schemaCmd() *cobra.Command {
	names := strings.Join(schemas.Names(), ", ")
	return &cobra.Command{
		Use:       "schema NAME",
		Short:     "Print the JSON Schema of a file format",
		Long:      "Print the JSON Schema of a file format, for an editor or a validator. NAME is:\n\n- " + strings.Join(schemas.Names(), "\n- "),
		Example:   "  hermes-distro schema distribution > distribution.schema.json",
		Args:      takes(1, 1),
		ValidArgs: schemas.Names(),
		RunE: a.runWithoutHome(func(_ context.Context, args []string) error {
			schema, ok := schemas.Get(args[0])
			if !ok {
				return problem.Usage("there is no schema %q", args[0]).Hint("the names are: %s", names)
			}
			_, err := a.out.w.Write(schema)
			return err
		}),
	}
}
