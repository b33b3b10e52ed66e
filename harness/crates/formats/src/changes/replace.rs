//! Replaces several files in one step, so that not even a kill leaves some old and some new.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use judge_base::uninterrupted;

/// Fills `stage`, and gives the renames that replace each file. After any of them, the files'
/// names all lead to the old contents or all lead to the new.
///
/// Each file first becomes a link through `stage/current`, so that one rename switches them all.
/// Gives nothing if the file system has no links.
fn plan_replacement(
    stage: &Path,
    copies: &[(&Path, &Path)],
) -> io::Result<Option<Vec<(PathBuf, PathBuf)>>> {
    let [old, new, current, next] = ["old", "new", "current", "next"].map(|name| stage.join(name));
    fs::create_dir(&old)?;
    fs::create_dir(&new)?;
    let mut has_links = symlink("old", &current).and(symlink("new", &next)).is_ok();
    let (mut to_links, mut to_files) = (Vec::new(), Vec::new());
    for (number, (from, to)) in copies.iter().enumerate() {
        let (name, to) = (number.to_string(), to.canonicalize()?);
        let mut draft = File::create(new.join(&name))?;
        io::copy(&mut File::open(from)?, &mut draft)?;
        let link = stage.join(&name);
        has_links &= fs::hard_link(&to, old.join(&name)).is_ok()
            && symlink(current.join(&name), &link).is_ok()
            && draft.set_permissions(to.metadata()?.permissions()).is_ok();
        to_links.push((link, to.clone()));
        to_files.push((new.join(&name), to));
    }
    if !has_links {
        return Ok(None);
    }
    Ok(Some([to_links, vec![(next, current)], to_files].concat()))
}

/// Copies each file over an existing one, all in one step. Gives false, and changes nothing, if
/// the file system cannot do that.
pub fn replace_together(copies: &[(&Path, &Path)]) -> io::Result<bool> {
    let first = copies[0].1.canonicalize()?;
    uninterrupted(|| {
        // The leading dot keeps the readers out of it.
        let folder = first.parent().unwrap_or(&first);
        let stage = tempfile::Builder::new().prefix(".judge-").tempdir_in(folder)?;
        let Some(renames) = plan_replacement(stage.path(), copies)? else { return Ok(false) };
        // If a rename fails, the case's files may be links into the stage, so it must stay.
        let stage = stage.keep();
        renames.iter().try_for_each(|(from, to)| fs::rename(from, to))?;
        fs::remove_dir_all(stage).map(|()| true)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replaced_case_is_whole_after_every_step() {
        let folder = tempfile::tempdir().unwrap();
        let file = |name: &str, text: &str| {
            let path = folder.path().join(name);
            fs::write(&path, text).unwrap();
            path
        };
        let (input, answer) = (file("1.in", "old input"), file("1.ans", "old answer"));
        let (new_input, new_answer) = (file("a", "new input"), file("b", "new answer"));
        let stage = tempfile::tempdir_in(folder.path()).unwrap();
        let copies = [(&*new_answer, &*answer), (&*new_input, &*input)];
        let read = || [&input, &answer].map(|path| fs::read_to_string(path).unwrap()).join(", ");
        for (from, to) in plan_replacement(stage.path(), &copies).unwrap().unwrap() {
            assert!(["old input, old answer", "new input, new answer"].contains(&read().as_str()));
            fs::rename(from, to).unwrap();
        }
        drop(stage);
        assert_eq!(read(), "new input, new answer");
    }
}
