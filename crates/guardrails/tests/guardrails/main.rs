mod detectors;
mod labelled;
mod properties;
mod replies;
