// Package argotest gives a test real Argo CD on a real API server, with the kubelet and operators imitated.
//
// In go the files of a repo. Out comes a running [Cluster] to act on, or an outcome for each repo. A test that uses it
// is skipped unless SYNCMEND_TEST_ARGOCD is set, as `make test-argocd` does. That target runs the tests whose names
// start with TestArgoCD. At most two clusters run on a machine at once; a third waits.
//
// To bring an app up and then break it:
//
//	c := argotest.Start(t, argotest.Options{Controllers: []string{"resourcequota"}})
//	repo := c.Serve(t, argotest.URL, files) // files is a map from path to text
//	c.ApplyRoots(t, files)
//	c.WaitFor(t, "shop", argotest.Settled)
//
//	c.Fakes.AddFault(fake.PodFault{Prefix: "shop/", Image: "shop:2", PullFails: true})
//	repo.Commit(t, filesWithTheNewImage)
//	c.Refresh(t, "shop")
//	app := c.WaitFor(t, "shop", argotest.Says("waiting for healthy state"))
//
// c.Kubeconfig, c.Config and c.API.Dynamic reach the API server. c.ServeGit serves a git directory of the test's own.
// [Cluster.StartServer] and [Cluster.StartNotifications] add those components. [Cluster.Judge] waits until all apps
// have converged or are stuck, and skips the waits between retries.
//
// To boot many small repos, which share clusters where they share no names:
//
//	results := argotest.BootAll(t, argotest.Options{Version: "3.1.9"}, []argotest.Boot{
//		{Name: "first", Files: files, Slow: map[string]time.Duration{"db/postgres": 6 * time.Minute}},
//		{Name: "second", Files: others},
//	})
//	if results["first"].Outcome != judge.Converged {
//		t.Error(argotest.Summary(results["first"]))
//	}
package argotest
