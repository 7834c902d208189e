# What the module requires without a Policy. Written by:
# USHER_REFRESH=1 cargo test --release --test harness chart::
- {"apiGroups":[""],"resources":["namespaces"],"verbs":["get","list","watch"]}
- {"apiGroups":["scheduling.k8s.io"],"resources":["priorityclasses"],"verbs":["get","list","watch"]}
- {"apiGroups":["settings.k8s.io"],"resources":["podpresets"],"verbs":["get","list","watch"]}
- {"apiGroups":["usher.dev"],"resources":["clusterpodpresets","policies"],"verbs":["get","list","watch"]}
- {"apiGroups":[""],"resources":["podtemplates","replicationcontrollers"],"verbs":["get"]}
- {"apiGroups":["apps"],"resources":["daemonsets","deployments","replicasets","statefulsets"],"verbs":["get"]}
- {"apiGroups":["batch"],"resources":["cronjobs","jobs"],"verbs":["get"]}
- {"apiGroups":[""],"resources":["limitranges","pods"],"verbs":["list"]}
- {"apiGroups":["authorization.k8s.io"],"resources":["subjectaccessreviews"],"verbs":["create"]}
- {"apiGroups":["settings.k8s.io"],"resources":["podpresets/status"],"verbs":["patch"]}
- {"apiGroups":["usher.dev"],"resources":["clusterpodpresets/status","policies/status"],"verbs":["patch"]}
- {"apiGroups":["admissionregistration.k8s.io"],"resourceNames":["usher"],"resources":["mutatingwebhookconfigurations","validatingwebhookconfigurations"],"verbs":["get"]}
- {"apiGroups":["admissionregistration.k8s.io"],"resourceNames":["usher"],"resources":["mutatingwebhookconfigurations"],"verbs":["get","list","watch","patch"]}
- {"apiGroups":["admissionregistration.k8s.io"],"resourceNames":["usher"],"resources":["validatingwebhookconfigurations"],"verbs":["get","list","watch","patch"]}
