mod amounts;
mod documents;
mod hours;
mod reading;
mod rollouts;
mod secrets;

use recado_types::common::FieldError;

fn fields(errors: &[FieldError]) -> Vec<&str> {
    errors.iter().map(|error| error.field.as_str()).collect()
}
