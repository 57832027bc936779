//! Finds where a reply promises to find something out and come back.

use crate::claims::Reading;
use crate::cues::Cue;

pub(crate) fn comes_back(reading: &Reading) -> bool {
    Cue("consulto averiguo").among(&reading.tokens) && !reading.asked.contains(&true)
}
