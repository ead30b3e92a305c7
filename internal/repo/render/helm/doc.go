// Package helm renders a chart as helm template does, with the library of Helm 3 or of Helm 4.
//
// A chart, as a folder or a remote address, and a [Release] with its values go in. Objects come out, each with its
// template and with the values files that could change it.
//
// It differs from helm template in three ways:
//
//   - Charts are read here, under limits, because Helm's loader follows symlinks out of the repo.
//   - A chart that wasn't fetched is replaced by a placeholder that only prints its values. The catalog's stand-ins for
//     those values take the place of its objects, and a template that fails without it is left out.
//   - Random functions give fixed results, so that two runs agree.
package helm
