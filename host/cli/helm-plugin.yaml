apiVersion: v1
type: postrenderer/v1
name: usher
version: 0.1.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: usher
      args: [post-render]
