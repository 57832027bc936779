# Alerts by Slack, e-mail and Telegram. For each that you want, copy into your own project its file in tools/,
# its secrets and its entry under `alerts`. No agent lists these tools: only the alerts call them.
agents:
  - name: reception
    provider: openai
    model: gpt-5.4-mini
    prompt: prompts/reception.md

bindings:
  - name: front-desk
    params:
      timezone: Europe/Madrid
      # Of the alerts' titles too.
      language: en
    # The recipients are here as well, so that each binding can have its own.
    secrets:
      slack_bot_token: ${SLACK_BOT_TOKEN}
      slack_channel: ${SLACK_CHANNEL}
      resend_api_key: ${RESEND_API_KEY}
      alert_email_from: ${ALERT_EMAIL_FROM}
      alert_email_to: ${ALERT_EMAIL_TO}
      telegram_bot_token: ${TELEGRAM_BOT_TOKEN}
      telegram_chat_id: ${TELEGRAM_CHAT_ID}

alerts:
  # With no `reasons`, whenever a thread needs a person.
  - name: team channel
    to: { tool: alert_slack }

  - name: on call
    reasons: [urgency]
    to: { tool: alert_telegram }

  # Only if nobody has acted by then.
  - name: manager
    reasons: [urgency, handoff, approval]
    after_minutes: 15
    to: { tool: alert_email }
