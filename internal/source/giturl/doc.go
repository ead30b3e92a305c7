// Package giturl tells whether two spellings of a URL name the same repository.
//
// In goes a URL as Git or Argo CD takes it. Out comes a form that can be compared.
package giturl
