//! Refuses the download of a system that the judge does not know. Read as plain names, each of its
//! files and attempts would become a student.

use std::collections::HashSet;
use std::sync::LazyLock;

use anyhow::{Result, bail};
use judge_base::text;
use regex_lite::Regex;

use super::download::pattern;

/// The name without its date and time, if it has a date.
fn without_date(name: &str) -> Option<String> {
    static DATED: LazyLock<Regex> = LazyLock::new(|| {
        let (year, month, day) = (r"(?:19|20)\d\d", r"(?:0[1-9]|1[0-2])", r"(?:[0-2]\d|3[01])");
        let month_name = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?";
        let dates = [
            format!(r"{year}[-_.]{month}[-_.]{day}"),
            format!(r"{day}[-_.]{day}[-_.]{year}"),
            format!(r"{year}{month}{day}"),
            format!(r"{month_name}[-_ ]\d\d?,?[-_ ]{year}"),
            format!(r"\d\d?\.?[-_ ]?{month_name},?[-_ ]?{year}"),
        ];
        let time = r"(?:[-_ T]*\d\d?(?:[-_.:h]?\d\d){1,2})?";
        pattern(&format!(r"(?is)^(.*?\D|)(?:{}){time}(\D.*|)$", dates.join("|")))
    });
    let found = DATED.captures(name)?;
    Some(format!("{} {}", &found[1], &found[2]))
}

/// The numbers in a name that are long enough to be IDs.
fn ids(name: &str) -> Vec<&str> {
    name.split(|c: char| !c.is_ascii_digit()).filter(|digits| digits.len() >= 3).collect()
}

/// Fails if most of these names have a date, and either an ID of their own too or a twin of another date.
pub fn refuse_download(names: &[String]) -> Result<()> {
    let dated: Vec<_> = names.iter().filter_map(|name| Some((name, without_date(name)?))).collect();
    if 2 * dated.len() <= names.len() {
        return Ok(());
    }
    let distinct_ids: HashSet<_> = dated.iter().map(|(_, rest)| ids(rest)).collect();
    let has_ids = distinct_ids.len() > 1 && !distinct_ids.contains(&Vec::new());
    // A student number such as 20310115 reads as a date, so only a date with gaps in it makes twins.
    let mut seen = HashSet::new();
    let has_twins = dated
        .iter()
        .any(|(name, rest)| ids(name).iter().all(|id| id.len() != 8) && !seen.insert(rest));
    if has_ids || has_twins {
        let examples: Vec<_> = dated.iter().map(|(name, _)| name).collect();
        bail!(
            "names such as {} hold IDs or dates in a pattern that the judge does not know, so it cannot tell whose each is; put each student's work in a folder with just their name or ID",
            text::some_of(&examples, 150)
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_with_dates_are_refused_and_plain_names_are_not() {
        for (names, is_refused) in [
            ("ann.py|bo.py", false),
            ("20310115.py|20310116.py", false),
            ("20310115_cs101.py|20310116_cs101.py", false),
            ("s1001_sum.py|s1002_sum.py", false),
            ("ann 2031-01-30.py|bo 2031-01-29.py", false),
            ("ann.py|bo.py|cy_4711_2031-01-30.py", false),
            ("ann 2031-01-30 0900.py|ann 2031-01-30 2215.py|bo 2031-01-29 0900.py", true),
            ("4711_Ann_20310130T090000_sum.py|4712_Bo_20310129T101500_sum.py", true),
            ("Ann (4711) 30.01.2031 09.00|Bo (4712) 29.01.2031 10.15", true),
            ("4711~Ann~Jan 30, 2031 900 AM~a.py|4712~Bo~Jan 9, 2031 100 PM~a.py", true),
        ] {
            let list: Vec<_> = names.split('|').map(String::from).collect();
            assert_eq!(refuse_download(&list).is_err(), is_refused, "{names}");
        }
    }
}
