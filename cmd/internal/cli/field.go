package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/configs"
)

// field is one parameter and the value given for it. It is the value of the parameter's flags.
type field struct {
	ops.Param
	value     any
	file      string
	fromStdin bool
}

func (f *field) bind(command *cobra.Command) {
	flags := command.Flags()
	help := f.Help
	if len(f.Enum) > 0 {
		help += ": " + strings.Join(f.Enum, ", ")
	}
	names, shorthand := splitNames(append([]string{f.Flag()}, f.Aliases...))
	for i, name := range names {
		flag := flags.VarPF(f, name, shorthand, help)
		flag.DefValue, flag.Hidden, shorthand = f.Default, f.Hidden || i > 0, ""
		if f.Param.Type == ops.Boolean {
			flag.NoOptDefVal = "true"
		}
	}
	if names, shorthand := splitNames(f.FileFlag); len(names) > 0 {
		flags.StringVarP(&f.file, names[0], shorthand, "", "read --"+f.Flag()+" from this file")
	}
	if f.Stdin {
		flags.BoolVar(&f.fromStdin, "stdin", false, "read --"+f.Flag()+" from standard input")
	}
}

func splitNames(all []string) (names []string, shorthand string) {
	for i, name := range all {
		if len(name) == 1 && i > 0 {
			shorthand = name
		} else {
			names = append(names, name)
		}
	}
	return names, shorthand
}

func (f *field) complete(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	if f.Path {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return f.Enum, cobra.ShellCompDirectiveNoFileComp
}

// String implements pflag.Value.
func (f *field) String() string { return "" }

// Type implements pflag.Value.
func (f *field) Type() string {
	if f.Param.Type == ops.Boolean {
		return "bool"
	}
	return string(f.Param.Type)
}

// Set implements pflag.Value.
func (f *field) Set(text string) (err error) {
	switch f.Param.Type {
	case ops.String:
		f.value = text
	case ops.Strings:
		list, _ := f.value.([]string)
		if f.Commas {
			list = append(list, strings.Split(text, ",")...)
		} else {
			list = append(list, text)
		}
		f.value = list
	case ops.Boolean:
		if f.value, err = strconv.ParseBool(text); err != nil {
			return errors.New("it must be true or false")
		}
	case ops.Integer, ops.Number:
		number, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return errors.New("it must be a number")
		}
		f.value = number
	case ops.JSON:
		if f.OrText && strings.TrimSpace(text) != "" && !configs.StartsAsJSON(text) {
			f.value = text
			return nil
		}
		var value json.RawMessage
		if err := configs.Decode([]byte(text), &value); err != nil {
			return fmt.Errorf("it is not JSON: %w", err)
		}
		if value == nil {
			return errors.New("it is empty")
		}
		f.value = value
	}
	return nil
}

// mention names a value in an error. A structured one is not repeated, since it may hold cookies or passwords.
func (f *field) mention(text string) string {
	if f.Param.Type == ops.JSON {
		return "the value"
	}
	return strconv.Quote(text)
}

func (f *field) takesRest() bool { return f.Param.Type == ops.Strings || len(f.Keys) > 0 }

// take uses positional arguments, and returns those that are left.
func (f *field) take(args []string) ([]string, error) {
	switch {
	case len(f.Keys) > 0:
		if extra := len(args) % len(f.Keys); extra > 0 {
			return nil, fmt.Errorf("%q has no %s after it (put text with spaces in quotes)", args[len(args)-1], f.Keys[extra])
		}
		items := make([]map[string]string, len(args)/len(f.Keys))
		for i := range items {
			items[i] = map[string]string{}
			for k, key := range f.Keys {
				items[i][key] = args[i*len(f.Keys)+k]
			}
		}
		f.value = items
		return nil, nil
	case f.Param.Type == ops.Strings:
		f.value = args
		return nil, nil
	}
	if err := f.Set(args[0]); err != nil {
		return nil, fmt.Errorf("%s does not fit %s: %w", f.mention(args[0]), strings.ToUpper(f.Flag()), err)
	}
	return args[1:], nil
}

// awaitsPipe holds for what is required, has no place among the arguments, and was not given.
func (f *field) awaitsPipe() bool {
	return f.Stdin && f.Required && f.Position == 0 && f.value == nil && f.file == ""
}

// readSource sets the value from a file or from standard input, if one was named.
func (f *field) readSource() error {
	if f.awaitsPipe() {
		info, err := os.Stdin.Stat()
		f.fromStdin = f.fromStdin || err == nil && info.Mode()&os.ModeCharDevice == 0
	}
	if f.file == "" && !f.fromStdin {
		return nil
	}
	if f.value != nil || f.file != "" && f.fromStdin {
		return fault.New(fault.Usage, "--%s is given twice", f.Flag()).Hint("give it directly or name its source, not both")
	}
	source, name := os.Stdin, "standard input"
	if !f.fromStdin && f.file != "-" {
		file, err := os.Open(f.file)
		if err != nil {
			return fault.New(fault.BadFile, "%v", err).Hint("check the path")
		}
		defer file.Close()
		source, name = file, f.file
	}
	raw, err := io.ReadAll(io.LimitReader(source, bus.MaxPayload+1))
	if len(raw) > bus.MaxPayload {
		return fault.New(fault.TooLarge, "%s is over the limit of %d MiB", name, bus.MaxPayload>>20).Hint("send it in parts")
	}
	if err == nil {
		raw, err = configs.Text(raw)
	}
	if err == nil {
		err = f.Set(string(raw))
	}
	if err != nil {
		return fault.New(fault.BadFile, "%s: %v", name, err).Hint("correct it and run the command again")
	}
	return nil
}
