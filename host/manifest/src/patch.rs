//! JSON Patch (RFC 6902): `add`, `replace` and `remove`.

use serde_json::value::RawValue;

use crate::limits;
use crate::locate::steps;
use crate::parse::json::Numbers;
use crate::problem::{Problem, RewriteError, excerpt};
use crate::value::{Value, list_index};

enum Change {
    Add(Value),
    Replace(Value),
    Remove,
}

/// Applies `patch` to `target`, which is left half changed on an error.
pub(crate) fn apply(target: &mut Value, patch: &str, numbers: Numbers) -> Result<(), RewriteError> {
    if patch.len() > limits::PATCH_BYTES {
        return Err(RewriteError::PatchTooLarge);
    }
    // One at a time, so that the limit on values holds for each and not for their sum.
    let operations: Vec<&RawValue> =
        serde_json::from_str(patch).map_err(|_| malformed("it must be a JSON list of operations"))?;
    for operation in operations {
        let operation =
            Value::from_json(operation.get(), numbers).map_err(|fault| RewriteError::InvalidResult(*fault.problem))?;
        let (path, change) = parse_operation(operation)?;
        if let Change::Add(value) | Change::Replace(value) = &change
            && steps(&path).count() + value.levels() > limits::NESTING
        {
            return Err(RewriteError::InvalidResult(Problem::TooDeep));
        }
        make(change, target, &path).ok_or_else(|| RewriteError::NoSuchPath(excerpt(&path)))?;
    }
    Ok(())
}

fn malformed(reason: &str) -> RewriteError {
    RewriteError::MalformedPatch(reason.to_owned())
}

fn parse_operation(operation: Value) -> Result<(String, Change), RewriteError> {
    let Value::Map(mut fields) = operation else { return Err(malformed("an operation must be an object")) };
    let (Some(Value::String(op)), Some(Value::String(path))) = (fields.swap_remove("op"), fields.swap_remove("path"))
    else {
        return Err(malformed("an operation needs the strings `op` and `path`"));
    };
    if !path.is_empty() && !path.starts_with('/') {
        return Err(malformed("a `path` must start with `/`"));
    }
    let change = match (op.as_str(), fields.swap_remove("value")) {
        ("add", Some(value)) => Change::Add(value),
        ("replace", Some(value)) => Change::Replace(value),
        ("add" | "replace", None) => return Err(malformed("`add` and `replace` need a `value`")),
        ("remove", _) => Change::Remove,
        _ => return Err(malformed("`op` must be `add`, `replace` or `remove`")),
    };
    Ok((path, change))
}

fn make(change: Change, root: &mut Value, path: &str) -> Option<()> {
    let mut steps: Vec<_> = steps(path).collect();
    let last = steps.pop();
    let parent = steps.iter().try_fold(root, |value, step| value.step_mut(step))?;
    match (change, parent, last.as_deref()) {
        (Change::Add(value) | Change::Replace(value), root, None) => *root = value,
        (Change::Replace(value), parent, Some(step)) => *parent.step_mut(step)? = value,
        (Change::Add(value), Value::Map(map), Some(key)) => drop(map.insert(key.to_owned(), value)),
        (Change::Add(value), Value::List(items), Some("-")) => items.push(value),
        (Change::Add(value), Value::List(items), Some(step)) => {
            items.insert(list_index(step).filter(|&index| index <= items.len())?, value);
        }
        (Change::Remove, Value::Map(map), Some(key)) => drop(map.shift_remove(key)?),
        (Change::Remove, Value::List(items), Some(step)) => {
            items.remove(list_index(step).filter(|&index| index < items.len())?);
        }
        _ => return None,
    }
    Some(())
}
