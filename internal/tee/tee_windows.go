package tee

import (
	"os"
	"os/signal"
)

// interruptedExit is STATUS_CONTROL_C_EXIT.
const interruptedExit = 0xC000013A

// start outlives Ctrl-C, which the console gives to the command too.
func (r *run) start() (release func(), err error) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt)
	return func() { signal.Stop(signals) }, r.cmd.Start()
}

func exitOf(state *os.ProcessState) Result {
	return Result{Exit: state.ExitCode(), Interrupted: uint32(state.ExitCode()) == interruptedExit}
}

// Echo does nothing: on Windows the exit code says it all.
func (Result) Echo() {}

func (*stream) openTerminal() bool { return false }

func (*stream) handOver() {}
