# Both hooks need `usher` on PATH. Give the bundle in your own config: args: [--bundle, policy].
- id: usher-check
  name: usher check
  description: Judge changed Kubernetes manifests by stock rules and a bundle
  entry: usher check --skip-non-manifests
  language: system
  files: \.(ya?ml|json)$
  require_serial: true
- id: usher-test
  name: usher test
  description: Run the suites that are kept beside bundles
  entry: usher test
  language: system
  files: \.(ya?ml|json)$
  pass_filenames: false
