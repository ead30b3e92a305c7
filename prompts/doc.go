// Package prompts asks a language model to explain a finding in plain words, on any server with OpenAI's chat API.
//
// A finding goes into [Explain], and one paragraph of untrusted text comes out. The model sees a masked part of the
// finding and no file. Its answer decides nothing.
package prompts
