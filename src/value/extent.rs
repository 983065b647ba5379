//! How large a value's type is. A null, an unknown or an empty list is small whatever its type,
//! so the limits on values alone would let a type double without end.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::{Type, Value};

#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub size: usize,
    pub depth: usize,
}

impl Extent {
    fn around(parts: impl Iterator<Item = Extent>) -> Extent {
        parts.fold(Extent { size: 1, depth: 1 }, |all, part| Extent {
            size: all.size.saturating_add(part.size),
            depth: all.depth.max(part.depth + 1),
        })
    }
}

/// Remembers each tuple and object type by its address, which it keeps from being reused.
#[derive(Default)]
pub struct Extents(RefCell<FxHashMap<usize, (Type, Extent)>>);

impl Extents {
    /// The size and depth of `value`, with each part that has a type but no content counted as large as that type.
    pub fn of(&self, value: &Value) -> Extent {
        if !value.summary().has_hollow {
            return Extent { size: value.size(), depth: value.depth() };
        } else if value.is_empty() {
            return self.of_type(&value.ty());
        }
        let measure = || Extent::around(value.children().map(|child| self.of(child)));
        value.memo().map_or_else(measure, |memo| *memo.extent.get_or_init(measure))
    }

    fn of_type(&self, ty: &Type) -> Extent {
        let measure = || Extent::around(ty.parts().map(|part| self.of_type(part)));
        let address = match ty {
            Type::Tuple(types) => types.as_ptr().addr(),
            Type::Object(attributes) => attributes.as_ptr().addr(),
            _ => return measure(),
        };
        let known = self.0.borrow().get(&address).map(|(_, extent)| *extent);
        known.unwrap_or_else(|| {
            let extent = measure();
            self.0.borrow_mut().insert(address, (ty.clone(), extent));
            extent
        })
    }
}
