//! A view's own /tmp, /var/tmp and /dev/shm. Each is a real folder of the launcher's, so a program
//! can do there all that it could do at home. What it leaves there ends with its case.

use std::io;
use std::path::{Path, PathBuf};

use crate::exempt;
use crate::scratch::MarkedFolder;

pub const NAMES: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];

/// One of the folders, as a view shows it.
pub struct PublicFolder {
    pub name: &'static str,
    /// Where the name leads in the view.
    pub shown: PathBuf,
    /// Where it lies outside the view.
    pub real: PathBuf,
}

/// The real folders, in the order of [`NAMES`].
pub struct PublicFolders {
    parent: PathBuf,
    folders: Vec<MarkedFolder>,
}

impl PublicFolders {
    pub fn new(parent: PathBuf) -> io::Result<Self> {
        let mut folders = Vec::new();
        for index in 0..NAMES.len() {
            let path = parent.join(index.to_string());
            exempt::make_folders(&path)?;
            folders.push(MarkedFolder::new(path)?);
        }
        Ok(Self { parent, folders })
    }

    /// On a disk that keeps no times, one program's files would be left for the next.
    pub fn prove_that_changes_show(&mut self) -> io::Result<()> {
        let trial = self.real(0).join("trial");
        exempt::write(&trial, "")?;
        exempt::remove_file(&trial)?;
        if !self.were_used() {
            return Err(io::Error::other("the disk that holds TMPDIR keeps no times for folders"));
        }
        self.mark()
    }

    pub fn real(&self, index: usize) -> &Path {
        self.folders[index].path()
    }

    /// Call this when the view has changed the mount points that they hold.
    pub fn mark(&mut self) -> io::Result<()> {
        self.folders.iter_mut().try_for_each(MarkedFolder::mark)
    }

    pub fn were_used(&self) -> bool {
        self.folders.iter().any(MarkedFolder::has_changed)
    }

    /// Moves the folders into `scratch`, where they are counted and removed with the program's
    /// other files, and makes new ones. Nothing may be mounted on them.
    pub fn move_into(&mut self, scratch: &Path) -> io::Result<()> {
        // The program may have closed its folder, and must not be able to take the name first.
        exempt::set_mode(scratch, 0o700)?;
        exempt::rename(&self.parent, &scratch.join(format!(".tmp-{:x}", exempt::random()?)))?;
        *self = Self::new(self.parent.clone())?;
        Ok(())
    }
}
