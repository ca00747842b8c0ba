package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tabrail/tabrail/bus/ops"
)

// input gathers an operation's parameters from flags, positional arguments and files.
type input struct {
	spec       *ops.Spec
	fields     []*field
	positional []*field
}

func newInput(spec *ops.Spec) *input {
	in := &input{spec: spec}
	for _, param := range spec.Params() {
		f := &field{Param: param}
		in.fields = append(in.fields, f)
		if param.Position > 0 {
			in.positional = append(in.positional, f)
		}
	}
	slices.SortFunc(in.positional, func(a, b *field) int { return cmp.Compare(a.Position, b.Position) })
	return in
}

func (in *input) usage() string {
	var usage strings.Builder
	for _, f := range in.positional {
		word := strings.ToUpper(f.Flag())
		if len(f.Keys) > 0 {
			word = strings.ToUpper(strings.Join(f.Keys, " "))
		}
		if f.takesRest() {
			word += "…"
		}
		if !f.Required {
			word = "[" + word + "]"
		}
		usage.WriteString(" " + word)
	}
	return usage.String()
}

func (in *input) bind(command *cobra.Command) {
	command.Flags().SortFlags = false
	for _, f := range in.fields {
		f.bind(command)
	}
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if _, unknown := errors.AsType[*pflag.NotExistError](err); unknown && len(in.positional) > 0 {
			return fmt.Errorf("%w (text that starts with a dash goes after --)", err)
		}
		if bad, invalid := errors.AsType[*pflag.InvalidValueError](err); invalid {
			if f, ok := bad.GetFlag().Value.(*field); ok {
				return fmt.Errorf("%s does not fit --%s: %w", f.mention(bad.GetValue()), bad.GetFlag().Name, bad.Unwrap())
			}
		}
		return err
	})
}

func (in *input) bindCompletions(command *cobra.Command) {
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if f, ok := flag.Value.(*field); ok {
			_ = command.RegisterFlagCompletionFunc(flag.Name, f.complete)
		}
	})
}

// hasSource reports whether a value is to come from a file or from standard input.
func (in *input) hasSource() bool {
	return slices.ContainsFunc(in.fields, func(f *field) bool { return f.file != "" || f.fromStdin || f.awaitsPipe() })
}

// encode gives each argument to the next positional parameter that no flag has set, and returns the JSON input.
func (in *input) encode(args []string) (json.RawMessage, error) {
	for i, arg := range args {
		args[i] = strings.TrimPrefix(arg, argumentMark)
	}
	for _, f := range in.positional {
		if len(args) == 0 || f.value != nil {
			continue
		}
		var err error
		if args, err = f.take(args); err != nil {
			return nil, in.spec.Misuse("%v", err)
		}
	}
	if at := slices.IndexFunc(in.fields, func(f *field) bool { return f.OrText }); at >= 0 && len(args) > 0 { // it may be cookies
		return nil, in.spec.Misuse("%s has an argument too many (put it after --%s)", in.spec.Name, in.fields[at].Flag())
	} else if len(args) > 0 {
		return nil, in.spec.Misuse("%s takes no argument %q (put text with spaces in quotes)", in.spec.Name, args[0])
	}
	values := map[string]any{}
	for _, f := range in.fields {
		if err := f.readSource(); err != nil {
			return nil, err
		}
		if f.value != nil {
			values[f.Name] = f.value
		}
	}
	return json.Marshal(values)
}

func (in *input) completeArgument(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(in.positional) == 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	f := in.positional[min(len(args), len(in.positional)-1)]
	if len(args) >= len(in.positional) && !f.takesRest() {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return f.complete(nil, nil, "")
}
