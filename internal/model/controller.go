package model

// Controller describes an operator as data: how to recognise it, and what its objects need and yield.
type Controller struct {
	Name string `json:"name"`
	// Images are globs for the end of the controller's image name, without its tag.
	Images []string `json:"images,omitempty"`
	// Packages are the names of the charts, OLM packages and Crossplane packages that install it.
	Packages []string `json:"packages,omitempty"`
	// Groups are globs for the API groups that it serves.
	Groups []string `json:"groups"`
	// RegistersCRDs is set when the controller creates its own CRDs once it runs.
	RegistersCRDs bool `json:"registersCRDs,omitempty"`
	// NetworkAgents are globs like Images for a DaemonSet that gives pods their network. Argo CD's own pods need it,
	// so on Argo CD's cluster the controller was installed first.
	NetworkAgents []string `json:"networkAgents,omitempty"`
	// OnlyListedKinds is set when other controllers serve the other kinds of its groups.
	OnlyListedKinds bool `json:"onlyListedKinds,omitempty"`
	// YieldsSecrets is set when the controller is part of delivering Secrets.
	YieldsSecrets bool             `json:"yieldsSecrets,omitempty"`
	Kinds         []ControlledKind `json:"kinds,omitempty"`
}

// ControlledKind describes one kind of a controller.
type ControlledKind struct {
	// Kind may be a glob.
	Kind          string `json:"kind"`
	ClusterScoped bool   `json:"clusterScoped,omitempty"`
	// Degrades is set when a missing input makes the object Degraded rather than Progressing.
	Degrades bool `json:"degrades,omitempty"`
	// Datastore is set for a database or broker, which a Job of the same app may well talk to.
	Datastore bool `json:"datastore,omitempty"`
	// Defines is the kind that the controller starts to serve for each object of this kind; only Group and Kind are read.
	Defines *Reference  `json:"defines,omitempty"`
	Needs   []Reference `json:"needs,omitempty"`
	Yields  []Reference `json:"yields,omitempty"`
}

// Reference says how an object names another. Name, Namespace and Kind are texts in which {a.b|c} stands for the
// first of those fields that is set; a path that starts with a dot is read from the object's root, and 'x' is literal.
type Reference struct {
	// In is the path of a list's items, and Named a text like Name. If they are set, only the item with that name counts,
	// and At starts there.
	In    string `json:"in,omitempty"`
	Named string `json:"named,omitempty"`
	// At is the path of the fields that hold the reference: a.b, with [] for each item, * for each key and **
	// for any depth.
	At        string `json:"at,omitempty"`
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	// Unless is a text like Name; the reference is skipped when it yields anything but "" or "false".
	Unless string `json:"unless,omitempty"`
	// OnlyIf is the opposite of Unless.
	OnlyIf string `json:"onlyIf,omitempty"`
	// Late is set when the object turns healthy without the target, and only can't do its work.
	Late bool `json:"late,omitempty"`
	// Uses is set when the object puts the target to work, and so needs the target's late needs too.
	Uses bool `json:"uses,omitempty"`
	// ReadsSecretsIn is a text like Name. It is for a ServiceAccount that must be allowed to read the Secrets of that
	// namespace.
	ReadsSecretsIn string `json:"readsSecretsIn,omitempty"`
}

// External is something that is installed from outside the repo.
// Name may be a known controller's, which implies its groups.
type External struct {
	Name       string   `json:"name"`
	APIGroups  []string `json:"apiGroups,omitempty"`
	Namespaces []string `json:"namespaces,omitempty"`
	// Objects are written Kind/name or Kind/namespace/name.
	Objects []string `json:"objects,omitempty"`
}
