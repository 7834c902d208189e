//! At most one value of each type, so that subjects can keep what the framework need not know.

use std::any::{Any, TypeId};

#[derive(Default)]
pub(crate) struct ByType(Vec<(TypeId, Box<dyn Any>)>);

impl ByType {
    pub(crate) fn get<T: Any>(&self) -> Option<&T> {
        // Asking each value for its type would take an indirect call.
        self.0.iter().find(|(id, _)| *id == TypeId::of::<T>())?.1.downcast_ref()
    }

    pub(crate) fn insert<T: Any>(&mut self, value: T) {
        self.0.retain(|(id, _)| *id != TypeId::of::<T>());
        self.0.push((TypeId::of::<T>(), Box::new(value)));
    }

    /// Changes the value of a type, which starts as its default.
    pub(crate) fn update<T: Any + Default>(&mut self, change: impl FnOnce(&mut T)) {
        match self.0.iter_mut().find_map(|(_, value)| value.downcast_mut()) {
            Some(known) => change(known),
            None => {
                let mut new = T::default();
                change(&mut new);
                self.insert(new);
            }
        }
    }
}
