// Package locate finds the lines behind rendered objects.
//
// In go a checkout and an object with its origin. Out comes a file and a line: the start of the object's text, or the
// line in it that mentions a name. For an object from a remote chart or URL, it is the line that pulls that in.
//
// Files are read by indentation and not parsed, because a Helm template isn't YAML, and a CRD bundle is too large to
// parse for one line number.
package locate
