//! What a replay will cost, and what it may.

use anyhow::{Context, Result, ensure};
use recado_api::Usd;
use recado_api::llm_providers::ListProviders;
use recado_api::runs::Run;
use recado_api::usage::GetUsage;
use recado_api::versions::{FindVersion, Version};
use recado_client::Client;

use crate::output;

const BYTES_PER_TOKEN: f64 = 4.0;
/// Nano-dollars a token, at a dollar for a million.
const NANO_USD: f64 = 1000.0;

/// The past's model calls, with the candidate's prompt in place of theirs.
pub async fn cost(client: &Client, candidate: &Version, runs: impl Iterator<Item = &Run>) -> Result<Usd> {
    let providers = client.call::<ListProviders>().all().await?;
    let provider = providers.iter().find(|provider| provider.name == candidate.provider);
    let price = provider.map(|provider| &provider.prices.0[&candidate.model]);
    let price = price.and_then(|price| price["input"].as_f64().zip(price["output"].as_f64()));

    let (mut prompt_bytes, mut total, mut is_guess) = (std::collections::HashMap::new(), 0.0, false);
    for run in runs {
        if !prompt_bytes.contains_key(&run.agent_version_id) {
            let bytes = match client.call::<FindVersion>().at([&run.agent_version_id]).send().await {
                Err(error) if error.status() == Some(404) => run.system_prompt.as_ref().map_or(0, String::len),
                found => found?.system_prompt.len(),
            };
            prompt_bytes.insert(run.agent_version_id.clone(), bytes);
        }
        let old_bytes = prompt_bytes.get(&run.agent_version_id).copied().unwrap_or_default();
        let added = candidate.system_prompt.len().saturating_sub(old_bytes) as f64 / BYTES_PER_TOKEN;
        for call in &run.model_calls {
            // A search's embedding writes nothing, and costs the same whichever version asks for it.
            if call.text.is_empty() && call.tokens.output == 0 && call.model != candidate.model {
                total += call.cost_usd.unwrap_or_default().0 as f64;
                continue;
            }
            let (input, output) = (f64::from(call.tokens.input), f64::from(call.tokens.output));
            total += match price {
                // A vendor that reports no tokens was charged the worst case, and will be again.
                _ if input + output == 0.0 => call.cost_usd.unwrap_or_default().0 as f64,
                Some((per_input, per_output)) => ((input + added) * per_input + output * per_output) * NANO_USD,
                None => call.cost_usd.unwrap_or_default().0 as f64 * (1.0 + added / (input + output)),
            };
            is_guess |= price.is_none() && call.model != candidate.model;
        }
    }
    if is_guess {
        output::warn(format!("the estimate uses the past model's price, as no provider lists {}'s", candidate.model));
    }
    Ok(Usd(total.round() as i64))
}

/// A tenant whose budget runs out stops answering customers, so a replay gets at most half of what is left.
pub async fn allowance(client: &Client, estimate: Usd) -> Result<Usd> {
    let budget = client.call::<GetUsage>().send().await?.budget.context("the server gave no budget")?;
    let left_today = budget.day_limit_usd.0.saturating_sub(budget.day_spent_usd.0);
    let left = Usd(left_today.min(budget.month_limit_usd.0.saturating_sub(budget.month_spent_usd.0)).max(0));
    ensure!(
        estimate.0 <= left.0 / 2,
        "the estimate of {} is over half of the {} left in the tenant's budget, which customers need. Lower --limit.",
        output::usd(estimate),
        output::usd(left)
    );
    Ok(Usd(left.0 / 2))
}
