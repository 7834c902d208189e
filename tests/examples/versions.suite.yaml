apiVersion: usher.dev/v1alpha1
kind: Suite
kubernetesVersion: "1.30"
bundle: []
cases:
  - name: the suite's version counts, and 1.30 has no matchLabelKeys for a Job without labels
    object: &job
      apiVersion: batch/v1
      kind: Job
      metadata: {name: load}
      spec:
        template:
          metadata: {annotations: {usher.dev/affinity: anti}}
          spec: {restartPolicy: Never, containers: [{name: a, image: a}]}
    expect: {allowed: true, rules: [affinity-shorthand]}
  - name: a case's own version wins
    kubernetesVersion: "1.31"
    object: *job
    expect: {allowed: true, rules: []}
