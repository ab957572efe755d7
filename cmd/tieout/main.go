// Command tieout reconciles a company's books with its stablecoin payments provider.
// This package turns flags into calls to jobs, and results into text and an exit code.
// It holds no rules.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"tieout/jobs/config"
)

// exitCode is how a command ends. As an error, it has already said all that it has to.
type exitCode int

const (
	exitDone exitCode = iota
	exitFailed
	exitUsage
	exitFindings
	exitIncomplete
)

func (c exitCode) Error() string { return fmt.Sprint("exit code ", int(c)) }

const exitCodes = `Exit codes:
  0  done; for run and close, reconciled
  1  failed
  2  bad usage or configuration
  3  run or close finished, and findings are open
  4  run or close could not read everything`

func main() {
	restrainHeap()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends it at once
	os.Exit(int(execute(ctx)))
}

// app is what every command shares.
type app struct {
	configPath string
	json       bool
	out        *bufio.Writer
	jsonLog    *slog.Logger // once it is in use, errors go there too
	began      bool         // the command line was understood
}

func execute(ctx context.Context) exitCode {
	a := &app{out: bufio.NewWriter(os.Stdout)}
	root := &cobra.Command{
		Use:   "tieout",
		Short: "Reconcile your books with your stablecoin payments provider",
		Long: `tieout proves that your books agree with your stablecoin payments provider, and proposes
the journal entries that make them agree. It never moves money.

See it work:   tieout demo
Set it up:     tieout init, then tieout check, then tieout run

` + exitCodes,
		Version:       version(),
		SilenceErrors: true, SilenceUsage: true,
	}
	root.PersistentFlags().StringVar(&a.configPath, "config", "tieout.yaml", "the configuration `FILE`; paths in it are relative to it")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON object per line")
	cobra.EnableCommandSorting = false
	root.AddCommand(a.demo(), a.init(), a.check(), a.run(), a.findings(), a.explain(), a.transit(), a.evidence(), a.corrections(), a.review(), a.replay(), a.close(), a.balances(), a.schedule(), a.listen(), a.runs(), a.trail(), a.verify(), a.backup())

	command, err := root.ExecuteContextC(ctx)
	if flushErr := a.out.Flush(); flushErr != nil {
		err = flushErr
	}
	if code, said := errors.AsType[exitCode](err); said || err == nil {
		return code
	}
	if a.jsonLog != nil {
		a.jsonLog.Error("failed", "error", err)
	} else {
		fmt.Fprintln(os.Stderr, "tieout:", sentence(err))
	}
	if !a.began {
		fmt.Fprintf(os.Stderr, "See: %s --help\n", command.CommandPath())
		return exitUsage
	}
	return exitFor(err)
}

func exitFor(err error) exitCode {
	if _, is := errors.AsType[config.Error](err); is {
		return exitUsage
	}
	return exitFailed
}

// action is what a command does once its flags and arguments have been accepted.
type action func(ctx context.Context, args []string) error

func (a *app) do(act action) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		a.began = true
		return act(command.Context(), args)
	}
}

// configured is do for a command that needs the configuration.
func (a *app) configured(act func(context.Context, *config.Config, []string) error) func(*cobra.Command, []string) error {
	return a.do(func(ctx context.Context, args []string) error {
		c, err := config.Load(a.configPath)
		if err != nil {
			return err
		}
		return act(ctx, c, args)
	})
}
