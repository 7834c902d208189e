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
    # A restored backup has stale uids, and the collector deletes what carries them.
    owner-stale-uid: deny
