# Sends an alert to a Telegram chat. The binding needs these secrets:
#   telegram_bot_token  the bot's token, from @BotFather
#   telegram_chat_id    the id of a group that the bot is in, or of someone who has written to it
slug: alert_telegram
description: Tells staff on Telegram that a conversation needs a person.
declaration:
  input:
    type: object
    properties:
      title: { type: string, description: Why a person is needed }
      contact: { type: string, description: Who wrote }
      text: { type: string, description: What it is about. It may be empty. }
      link: { type: string, description: The conversation in the portal }
  request:
    method: POST
    url: https://api.telegram.org/bot{{secrets.telegram_bot_token}}/sendMessage
    send_token: false
    body:
      chat_id: "{{secrets.telegram_chat_id}}"
      # No `parse_mode`: the customer wrote part of this. The real link comes before any of theirs.
      text: "{{args.title}}\n{{args.link}}\n\n{{args.contact}}\n{{args.text}}"
      link_preview_options: { is_disabled: true }
  response:
    success_when: { path: ok, in: [true] }
  behavior:
    confirms: [sent]
