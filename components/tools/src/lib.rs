//! Serves `/v1/agent-tools`, and the same tools as a space's.

mod check;
mod guide;
mod import;
mod records;
mod sandbox;
mod spaces;
mod suggestions;
mod trial;

use recado_api::import::ImportTools;
use recado_api::sandbox::GetToolGuide;
use recado_api::tools::*;
use recado_web::Router;

recado_web::component!(
    Router::new()
        .serve::<CreateTool>(records::create)
        .serve::<ListTools>(records::list)
        .serve::<GetTool>(records::get)
        .serve::<UpdateTool>(records::update)
        .serve::<DeleteTool>(records::delete)
        .serve::<CheckTool>(check::check)
        .serve_raw::<ImportTools>(import::serve)
        .serve::<TestTool>(trial::test)
        .serve::<GetToolGuide>(guide::get)
        .serve::<CreateSpaceTool>(spaces::create)
        .serve::<ListSpaceTools>(spaces::list)
        .serve::<GetSpaceTool>(spaces::get)
        .serve::<UpdateSpaceTool>(spaces::update)
        .serve::<DeleteSpaceTool>(spaces::delete)
);
