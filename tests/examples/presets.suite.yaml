# A failing and a passing example of each rule.
apiVersion: usher.dev/v1alpha1
kind: Suite
bundle: []
cases:
  - name: preset-invalid fails
    object: {apiVersion: settings.k8s.io/v1alpha1, kind: PodPreset, metadata: {name: tz}, spec: {selector: {}}}
    expect: {allowed: false, rules: [preset-invalid]}
  - name: preset-invalid passes
    object: {apiVersion: settings.k8s.io/v1alpha1, kind: PodPreset, metadata: {name: tz}, spec: {env: [{name: TZ, value: UTC}]}}
    expect: {allowed: true, rules: []}

  - name: preset-conflict fails
    bundle: [{apiVersion: settings.k8s.io/v1alpha1, kind: PodPreset, metadata: {name: tz}, spec: {env: [{name: TZ, value: UTC}]}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [{name: app, image: app, env: [{name: TZ, value: CET}]}]
    expect: {allowed: true, rules: [preset-conflict]}
  - name: preset-conflict passes
    bundle: [{apiVersion: settings.k8s.io/v1alpha1, kind: PodPreset, metadata: {name: tz}, spec: {env: [{name: TZ, value: UTC}]}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [{name: app, image: app, env: [{name: TZ, value: UTC}]}]
    expect: {allowed: true, rules: []}

  - name: preset-opt-out fails
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app, annotations: {podpreset.admission.kubernetes.io/exclude: "True"}}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [preset-opt-out]}
  - name: preset-opt-out passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app, annotations: {podpreset.admission.kubernetes.io/exclude: "true"}}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: []}

  - name: preset-reference fails
    bundle: [{apiVersion: settings.k8s.io/v1alpha1, kind: PodPreset, metadata: {name: tz}, spec: {env: [{name: TZ, value: UTC}]}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [{name: app, image: app, env: [{name: ZONE, value: $(TZ)}]}]
    expect: {allowed: true, rules: [preset-reference]}
  - name: preset-reference passes
    bundle: [{apiVersion: settings.k8s.io/v1alpha1, kind: PodPreset, metadata: {name: tz}, spec: {env: [{name: TZ, value: UTC}]}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [{name: app, image: app, args: [$(TZ)]}]
    expect: {allowed: true, rules: []}

  - name: preset-too-large fails
    bundle:
      - apiVersion: settings.k8s.io/v1alpha1
        kind: PodPreset
        metadata: {name: many}
        spec:
          envFrom: [&e {prefix: A_LONG_PREFIX_FOR_EVERY_NAME_, configMapRef: {name: a-name-that-is-about-as-long-as-the-server-allows.a-name-that-is-about-as-long-as-the-server-allows.a-name-that-is-about-as-long-as-the-server-allows.a-name-that-is-about-as-long-as-the-server-allows.a-name-that-is-about-as-long-as-the-server-allows}},
            *e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,
            *e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,
            *e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e,*e]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [&c {name: app, image: app},
          *c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,
          *c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,
          *c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c]
    expect: {allowed: false, rules: [preset-too-large]}
  - name: preset-too-large passes
    bundle: [{apiVersion: settings.k8s.io/v1alpha1, kind: PodPreset, metadata: {name: one}, spec: {envFrom: [{configMapRef: {name: many}}]}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: []}

  - name: preset-undecided fails
    phase: mutate
    complete: false
    bundle: [{apiVersion: usher.dev/v1alpha1, kind: ClusterPodPreset, metadata: {name: tz}, spec: {namespaceSelector: {matchLabels: {a: b}}, env: [{name: TZ, value: UTC}]}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: false, rules: [preset-undecided]}
  - name: preset-undecided passes
    phase: mutate
    complete: false
    bundle: [{apiVersion: usher.dev/v1alpha1, kind: ClusterPodPreset, metadata: {name: tz}, spec: {namespaceSelector: {matchLabels: {a: b}}, env: [{name: TZ, value: UTC}]}}]
    cluster: [{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {a: b}}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: []}

  - name: preset-required fails
    bundle:
      - {apiVersion: usher.dev/v1alpha1, kind: ClusterPodPreset, metadata: {name: pool}, spec: {pod: {spec: {nodeSelector: {pool: shop}}}}}
      - {apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {requiredPresets: [pool]}}
    object: {apiVersion: v1, kind: Pod, metadata: {name: app, annotations: {usher.dev/exclude-presets: pool}}, spec: {containers: [{name: app, image: app}]}}
    expect: {allowed: false, rules: [preset-required]}
  - name: preset-required passes
    bundle:
      - {apiVersion: usher.dev/v1alpha1, kind: ClusterPodPreset, metadata: {name: pool}, spec: {pod: {spec: {nodeSelector: {pool: shop}}}}}
      - {apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {requiredPresets: [pool]}}
    object: {apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {containers: [{name: app, image: app}]}}
    expect: {allowed: true, rules: []}

  - name: preset-self-conflict fails
    object: {apiVersion: usher.dev/v1alpha1, kind: ClusterPodPreset, metadata: {name: cpu}, spec: {container: {resources: {requests: {cpu: "2"}, limits: {cpu: "1"}}}}}
    expect: {allowed: true, rules: [preset-self-conflict]}
  - name: preset-self-conflict passes
    object: {apiVersion: usher.dev/v1alpha1, kind: ClusterPodPreset, metadata: {name: cpu}, spec: {container: {resources: {requests: {cpu: "2"}, limits: {cpu: "2"}}}}}
    expect: {allowed: true, rules: []}

  - name: preset-stale fails
    bundle: [{apiVersion: settings.k8s.io/v1alpha1, kind: PodPreset, metadata: {name: tz}, spec: {selector: {matchLabels: {tz: utc}}, env: [{name: TZ, value: UTC}]}}]
    object: {apiVersion: v1, kind: Pod, metadata: {name: app, uid: u, resourceVersion: "1", labels: {tz: utc}}, spec: {containers: [{name: app, image: app}]}}
    expect: {allowed: true, rules: [preset-stale]}
  - name: preset-stale passes
    bundle: [{apiVersion: settings.k8s.io/v1alpha1, kind: PodPreset, metadata: {name: tz}, spec: {selector: {matchLabels: {tz: utc}}, env: [{name: TZ, value: UTC}]}}]
    object: {apiVersion: v1, kind: Pod, metadata: {name: app, uid: u, resourceVersion: "1"}, spec: {containers: [{name: app, image: app}]}}
    expect: {allowed: true, rules: []}
