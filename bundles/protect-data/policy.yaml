apiVersion: usher.dev/v1alpha1
kind: Policy
metadata:
  name: protect-data
spec:
  protect:
    - kinds: [PersistentVolumeClaim]
      ownerKinds: [StatefulSet]
      selector:
        matchLabels: {keep: "true"}
  rules:
    # Objects restored from a backup refer to their owners' old uids, so the garbage collector would delete them.
    owner-stale-uid: deny
