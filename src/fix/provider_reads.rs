//! The fix that keeps a provider's settings known while the resource that they describe is updated.

use super::FixContext;
use super::edit::Draft;
use crate::graph::ResourceId;
use crate::plan::{Hold, Route};

impl FixContext<'_> {
    /// Uses the resource in place of each read of it, and frees the other reads from what holds them.
    pub(super) fn use_own_attributes(&self, held: &[(ResourceId, Hold)]) -> Option<Draft> {
        let (mut parts, mut replaces_a_read) = (Vec::new(), false);
        for holds in held.chunk_by(|a, b| a.0 == b.0) {
            if let Some(draft) = self.use_the_resource_behind(holds[0].0) {
                parts.push(draft);
                replaces_a_read = true;
                continue;
            }
            for (read, hold) in holds {
                parts.push(match hold.route {
                    Route::Reference => self.pass_through_local(*read)?,
                    _ => self.drop_all_depends_on(*read, hold)?,
                });
            }
        }
        let whole = Draft::joint(&Vec::from_iter(&parts)).or_else(|| parts.pop())?;
        let title = "Configure the provider from the resource's own attributes".into();
        Some(if replaces_a_read { Draft { kind: "own-attributes", title, ..whole } } else { whole })
    }
}
