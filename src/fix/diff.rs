//! The unified diff of an edited file.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use similar::algorithms::{Capture, Compact, DiffHook, Replace, myers};
use similar::udiff::UnifiedHunkHeader;
use similar::{DiffOp, group_diff_ops};

const CONTEXT_LINES: usize = 3;

/// `old` is `None` for a new file.
pub fn unified_diff(path: &str, old: Option<&str>, new: &str) -> String {
    let old_name = if old.is_some() { format!("a/{path}") } else { "/dev/null".into() };
    let [old, new] = [old.unwrap_or_default(), new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let mut diff = String::new();
    for hunk in group_diff_ops(operations(&old, &new), CONTEXT_LINES).iter().filter(|hunk| !hunk.is_empty()) {
        if diff.is_empty() {
            diff = format!("--- {old_name}\n+++ b/{path}\n");
        }
        let _ = writeln!(diff, "{}", UnifiedHunkHeader::new(hunk));
        for operation in hunk {
            let (before, after) = (old.get(operation.old_range()), new.get(operation.new_range()));
            if let DiffOp::Equal { .. } = operation {
                write_lines(" ", before, &mut diff);
            } else {
                write_lines("-", before, &mut diff);
                write_lines("+", after, &mut diff);
            }
        }
    }
    diff
}

fn write_lines(sign: &str, lines: Option<&[&str]>, diff: &mut String) {
    for line in lines.unwrap_or_default() {
        let _ =
            write!(diff, "{sign}{line}{}", if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" });
    }
}

/// Each run of lines that stay: its start on both sides and its length. The last is empty, at the end.
///
/// Myers' search takes time in proportion to the square of the edits, and one fix may edit thousands of lines.
/// So it is not shown the lines that only one side has, which can match nothing.
fn equal_runs(old: &[&str], new: &[&str]) -> Vec<(usize, usize, usize)> {
    let [in_old, in_new] = [old, new].map(|lines| FxHashMap::from_iter(lines.iter().copied().zip(0_usize..)));
    let [(old_at, old_shared), (new_at, new_shared)] = [old, new].map(|lines| {
        let (mut positions, mut shared) = (Vec::new(), Vec::new());
        for (at, line) in lines.iter().enumerate() {
            if let Some(&identity) = in_old.get(line).filter(|_| in_new.contains_key(line)) {
                positions.push(at);
                shared.push(identity);
            }
        }
        (positions, shared)
    });
    let mut matches = Capture::new();
    let Ok(()) = myers::diff(&mut matches, &old_shared, 0..old_shared.len(), &new_shared, 0..new_shared.len());

    let mut runs: Vec<(usize, usize, usize)> = Vec::new();
    for operation in matches.ops() {
        let DiffOp::Equal { old_index, new_index, len } = *operation else { continue };
        for (&old, &new) in old_at.iter().skip(old_index).zip(new_at.iter().skip(new_index)).take(len) {
            match runs.last_mut() {
                Some((old_start, new_start, length)) if (*old_start + *length, *new_start + *length) == (old, new) => {
                    *length += 1
                }
                _ => runs.push((old, new, 1)),
            }
        }
    }
    runs.push((old.len(), new.len(), 0));
    runs
}

fn operations(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let mut tidied = Compact::new(Replace::new(Capture::new()), old, new);
    let (mut old_done, mut new_done) = (0, 0);
    for (old_start, new_start, length) in equal_runs(old, new) {
        if old_done < old_start {
            let Ok(()) = tidied.delete(old_done, old_start - old_done, new_done);
        }
        if new_done < new_start {
            let Ok(()) = tidied.insert(old_start, new_done, new_start - new_done);
        }
        if length > 0 {
            let Ok(()) = tidied.equal(old_start, new_start, length);
        }
        (old_done, new_done) = (old_start + length, new_start + length);
    }
    let Ok(()) = tidied.finish();
    tidied.into_inner().into_inner().into_ops()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_diff_has_hunks_with_context() {
        let diff = super::unified_diff("a.tf", Some("a\n}\n1\n2\n3\n4\n5\n6\n7\nz"), "b\n}\n1\n2\n3\n4\n5\n6\n7\n}\n");
        let hunks =
            "@@ -1,4 +1,4 @@\n-a\n+b\n }\n 1\n 2\n@@ -7,4 +7,4 @@\n 5\n 6\n 7\n-z\n\\ No newline at end of file\n+}\n";
        assert_eq!(diff, format!("--- a/a.tf\n+++ b/a.tf\n{hunks}"));
        assert_eq!(super::unified_diff("n", None, "x\n"), "--- /dev/null\n+++ b/n\n@@ -0,0 +1 @@\n+x\n");
    }
}
