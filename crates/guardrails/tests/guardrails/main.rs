mod bookings;
mod consent;
mod detectors;
mod figures;
mod labelled;
mod properties;
mod replies;
