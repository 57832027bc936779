# Posts an alert to a Slack channel. The binding needs these secrets:
#   slack_bot_token  the xoxb- token of an app with the scope chat:write
#   slack_channel    the id of a channel that the app has been added to
slug: alert_slack
description: Tells staff on Slack that a conversation needs a person.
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
    url: https://slack.com/api/chat.postMessage
    send_token: false
    headers:
      Authorization: "Bearer {{secrets.slack_bot_token}}"
    body:
      channel: "{{secrets.slack_channel}}"
      # The notification. Slack reads mentions here, so nothing of the customer's may go in it.
      text: "{{args.title}}"
      unfurl_links: false
      unfurl_media: false
      blocks:
        - type: section
          text: { type: mrkdwn, text: "<{{args.link}}|{{args.title}}>", verbatim: true }
        # The customer chooses their name as well as their words. Slack refuses an empty block, so the two share one.
        - type: section
          text: { type: plain_text, text: "{{args.contact}}\n{{args.text}}", emoji: false }
  response:
    # Slack refuses with a 200.
    success_when: { path: ok, in: [true] }
  behavior:
    confirms: [sent]
