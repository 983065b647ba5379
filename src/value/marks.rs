//! Flags that follow a value through expressions.

use std::ops::{BitOr, BitOrAssign};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks(u8);

impl Marks {
    pub const NONE: Marks = Marks(0);
    pub const SENSITIVE: Marks = Marks(1);
    pub const EPHEMERAL: Marks = Marks(2);
    /// Terraform would know this value during plan, but we made it up.
    pub const STAND_IN: Marks = Marks(4);
    /// A copy of something sensitive that Terraform does not mark. It changes no decision, but is never printed.
    pub const CONCEALED: Marks = Marks(8);

    /// Terraform's marks spread exactly as they do in Terraform. Ours spread to everything computed from them.
    pub const OURS: Marks = Marks(Self::STAND_IN.0 | Self::CONCEALED.0);
    pub const HIDDEN: Marks = Marks(Self::SENSITIVE.0 | Self::EPHEMERAL.0 | Self::CONCEALED.0);
    pub const ALL: Marks = Marks(15);

    pub fn intersects(self, other: Marks) -> bool {
        self.0 & other.0 != 0
    }

    #[must_use]
    pub fn without(self, other: Marks) -> Marks {
        Marks(self.0 & !other.0)
    }

    #[must_use]
    pub fn only(self, other: Marks) -> Marks {
        Marks(self.0 & other.0)
    }
}

impl BitOr for Marks {
    type Output = Marks;

    fn bitor(self, other: Marks) -> Marks {
        Marks(self.0 | other.0)
    }
}

impl BitOrAssign for Marks {
    fn bitor_assign(&mut self, other: Marks) {
        self.0 |= other.0;
    }
}
