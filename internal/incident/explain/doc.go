// Package explain asks a language model about findings.
//
// In go the model's options. Out comes a function for incident.Bot.Explain. A failure costs only the paragraph.
package explain
