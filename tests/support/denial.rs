//! What the API server's recorded message says that usher must deny a request for.

/// One complaint of the server, in usher's terms.
#[derive(Debug)]
struct Reason {
    rule: &'static str,
    /// usher names this field, or one inside it.
    field: String,
}

/// The refusals of admission plugins, which name no field: a phrase of each, its rule, and the field it is about.
const REFUSALS: [(&str, &str, &str); 10] = [
    ("no PriorityClass with name", "priority-class-unknown", "spec.priorityClassName"),
    ("the integer value of priority", "priority-mismatch", "spec.priority"),
    ("the string value of PreemptionPolicy", "priority-mismatch", "spec.preemptionPolicy"),
    ("is already marked as default", "priority-class-invalid", "globalDefault"),
    ("system priority class and cannot be deleted", "priority-class-invalid", "metadata.name"),
    ("exceeded quota:", "priority-quota", "spec.priorityClassName"),
    ("failed quota:", "priority-quota", "spec.priorityClassName"),
    ("status unknown for quota:", "priority-quota", "spec.priorityClassName"),
    ("cannot set blockOwnerDeletion", "owner-permission", "metadata.ownerReferences.blockOwnerDeletion"),
    ("cannot set an ownerRef", "owner-permission", "metadata.ownerReferences"),
];

/// `field.ErrorType`, as it follows a path.
const ERROR_TYPES: [&str; 6] =
    [": Invalid value", ": Required value", ": Forbidden", ": Unsupported value", ": Duplicate value", ": Not found"];

/// Holds the message of usher's denial to the server's: each of the server's complaints has a line with its rule and
/// its field, and no line has another rule. There may be more fields, since the server often stops at the first.
pub fn compare(recorded: &str, message: &str) -> Result<(), String> {
    let expected = reasons(recorded).ok_or("no rule or field is known for the server's message")?;
    let lines: Option<Vec<_>> = message.lines().map(Line::parse).collect();
    let lines = lines.ok_or("a line of the denial has no rule id")?;
    for reason in &expected {
        if !lines.iter().any(|line| line.rule == reason.rule && is_within(line.field, &reason.field)) {
            return Err(format!("it is not denied for [{}] {}", reason.rule, reason.field));
        }
    }
    match lines.iter().find(|line| expected.iter().all(|reason| reason.rule != line.rule)) {
        Some(line) => Err(format!("the server has no complaint like [{}]", line.rule)),
        None => Ok(()),
    }
}

/// The start of a line of a denial: `[rule] field: message; help`.
struct Line<'a> {
    rule: &'a str,
    field: &'a str,
}

impl<'a> Line<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (rule, rest) = line.strip_prefix('[')?.split_once("] ")?;
        Some(Self { rule, field: rest.split_once(": ").map_or("", |(field, _)| field) })
    }
}

/// The server leaves some indices out of its paths. Those that it gives must be the same.
fn is_within(field: &str, outer: &str) -> bool {
    let is_index = |step: &str| step.parse::<usize>().is_ok();
    let mut inner = steps(field);
    steps(outer).all(|wanted| inner.find(|step| is_index(wanted) || !is_index(step)) == Some(wanted))
}

fn steps(path: &str) -> impl Iterator<Item = &str> {
    path.split(['.', '[', ']']).filter(|step| !step.is_empty())
}

fn reasons(recorded: &str) -> Option<Vec<Reason>> {
    let Some((object, errors)) = recorded.split_once("\" is invalid: ") else {
        let (_, refusal) = recorded.split_once("\" is forbidden: ")?;
        let (_, rule, field) = REFUSALS.into_iter().find(|(phrase, ..)| refusal.contains(phrase))?;
        return Some(vec![Reason { rule, field: field.into() }]);
    };
    let kind = object.split(['.', ' ']).next()?;
    let errors = field_errors(errors);
    if errors.is_empty() {
        return None;
    }
    errors.iter().map(|error| Some(Reason { rule: error.rule(kind)?, field: error.field()? })).collect()
}

/// A `field.Error`.
struct FieldError<'a> {
    path: &'a str,
    detail: &'a str,
}

/// Takes apart `path: Type: detail`, or several of them in brackets.
fn field_errors(mut text: &str) -> Vec<FieldError<'_>> {
    let mut errors = Vec::new();
    while let Some(path_end) = ERROR_TYPES.iter().filter_map(|error_type| text.rfind(error_type)).max() {
        let (before, detail) = text.split_at(path_end);
        let (earlier, path) = before.rsplit_once(' ').unwrap_or(("", before));
        errors.push(FieldError { path: path.trim_start_matches('['), detail });
        text = earlier;
    }
    errors
}

impl FieldError<'_> {
    fn is_pod_update(&self) -> bool {
        self.detail.contains("pod updates may not change fields")
    }

    fn rule(&self, kind: &str) -> Option<&'static str> {
        let field = self.field()?;
        let passes = |names: &[&str]| steps(&field).any(|step| names.contains(&step));
        let label_selectors = ["selector", "labelSelector", "podSelector", "namespaceSelector", "nodeSelector"];
        match kind {
            _ if is_within(&field, "metadata.ownerReferences") => Some("owner-invalid"),
            _ if is_within(&field, "metadata.finalizers") => Some("finalizer-invalid"),
            "PodPreset" => Some("preset-invalid"),
            "PriorityClass" => Some("priority-class-invalid"),
            "Pod" if self.is_pod_update() => Some("priority-immutable"),
            _ if passes(&label_selectors) || passes(&["matchExpressions"]) => Some("selector-invalid"),
            _ if passes(&["affinity", "topologySpreadConstraints"]) => Some("affinity-invalid"),
            _ => None,
        }
    }

    /// The path, or the field that is meant where the server's path is too wide or does not exist.
    fn field(&self) -> Option<String> {
        let Self { path, detail } = self;
        if self.is_pod_update() {
            // A diff of the Go struct follows.
            let name = detail.split_once("\n- \"")?.1.split('"').next()?;
            let (initial, rest) = name.split_at_checked(1)?;
            return Some(format!("{path}.{}{rest}", initial.to_lowercase()));
        }
        if let Some((_, cause)) = detail.split_once("reserved for system use only. error: ")
            && let Some((field, _)) = cause.split_once(" of system-")
        {
            return Some(field.into());
        }
        if detail.contains("exists in both matchLabelKeys and labelSelector") {
            // `ValidateMatchLabelKeysAndMismatchLabelKeys` puts the key's index directly after the term.
            let (term, index) = path.rsplit_once('[')?;
            return Some(format!("{term}.matchLabelKeys[{index}"));
        }
        if detail.contains("`selector` does not match template `labels`") {
            return Some("spec.selector".into());
        }
        Some(match *path {
            "spec.volumes.env.envFrom.volumeMounts" => "spec".into(),
            // `validatePodAffinityTerm` leaves out the s.
            _ if path.starts_with("spec.") && path.ends_with(".namespace") => format!("{path}s"),
            _ => (*path).into(),
        })
    }
}
