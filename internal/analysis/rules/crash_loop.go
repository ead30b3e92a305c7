package rules

import (
	_ "embed"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/crash-loop.md
var crashLoopDoc string

const crashLoopID = "crash-loop"

const crashTopic = "crash"

func crashLoop() Rule { return Rule{ID: crashLoopID, Doc: crashLoopDoc, Explain: explainCrashLoop} }

func explainCrashLoop(s *Stuck, symptom model.Symptom) *model.Fault {
	if symptom.Topic != crashTopic {
		return nil
	}
	message := s.NameOf(symptom.Subject) + " keeps crashing"
	if givesExitStatus(symptom) {
		message += ": " + symptom.Text
	}
	fault := s.ofOperation(crashLoopID, symptom.Topic, message)
	fault.At = s.containerAnchor(symptom, "image")
	if mentions(symptom, "unable to start container process", "OCI runtime create failed") {
		fault.Advice = "The container never starts, so it has no logs. Check that the image has the command and the " +
			"paths that the message names." + s.Afterwards()
		return fault
	}
	advice := "The container starts and then exits, so the reason is in the program."
	if strings.HasSuffix(symptom.Text, "status 0") {
		advice = "The program ends without an error, and a workload restarts it all the same. Check its command."
	}
	return WithStep(fault, advice+s.Afterwards()+" Read the logs of its last run", s.logsCommand(symptom)+" --previous")
}

func givesExitStatus(symptom model.Symptom) bool { return mentions(symptom, " exited with status ") }
