//! The usual ways to say that a write was taken and is not done yet.

use recado_types::common::Action;
use serde_json::Value;

use super::keys::{Fields, MESSAGE, STATUS, says, under};
use crate::words::{Words, fold, is_in};

const WAITS: &str =
    "pending awaiting awaits await waiting pendiente pendente esperando espera aguardando aguarda wartet
    wartend ausstehend";
const NEEDS: &str = "require* needs need requiere requer erforderlich under in en em";
const APPROVAL: &str = "approval review confirmation verification authori* action aprobacion revision confirmacion
    autorizacion aprovacao analise revisao confirmacao autorizacao genehmigung freigabe prufung pruefung bestatigung
    bestaetigung";
const PAYMENT: &str = "payment deposit pago sena pagamento sinal zahlung anzahlung";
const UNFINISHED: &str = "queued processing inprogress inprocess requested submitted unconfirmed notconfirmed tentative
    provisional onhold waitlist waitlisted unpaid enproceso procesando encola solicitado solicitada porconfirmar
    aconfirmar sinconfirmar processando emprocessamento emandamento inbearbeitung beantragt angefragt vorgemerkt
    unbestatigt unbestaetigt warteliste";
const CONFIRMED: &str = "confirmed booked confirmado confirmada bestatigt bestaetigt gebucht";
const APPROVAL_FLAGS: &str = "requiresapproval needsapproval approvalrequired pendingapproval awaitingapproval
    requiresconfirmation requiereaprobacion requeraprovacao genehmigungerforderlich";
const PAYMENT_FLAGS: &str = "requirespayment paymentrequired pendingpayment awaitingpayment";

/// What a tool is for, which decides whose wait a status speaks of.
pub struct Purpose {
    pub confirms: Vec<Action>,
    pub makes_payment_link: bool,
}

#[derive(PartialEq)]
enum Wait {
    Approval,
    Payment,
    Unspecified,
}

impl Purpose {
    pub fn is_kept_waiting(&self, fields: &Fields) -> bool {
        let statuses = |keys| under(fields, keys).filter_map(Value::as_str);
        let own_status =
            |action, keys| self.confirms == [action] && statuses(keys).any(|status| wait(status).is_some());
        if own_status(Action::Paid, "paymentstatus estadopago statuspagamento zahlungsstatus")
            || own_status(Action::Refunded, "refundstatus estadoreembolso statusreembolso erstattungsstatus")
            || statuses(STATUS).filter_map(wait).any(|wait| self.minds(&wait))
            || statuses("outcome").any(|outcome| outcome == "pending")
        {
            return true;
        }
        // What a confirmed booking still waits for, such as its payment, does not undo it.
        if statuses(STATUS).any(|status| is_in(&fold(status), CONFIRMED)) || says(fields, CONFIRMED, true) {
            return false;
        }
        says(fields, APPROVAL_FLAGS, true)
            || statuses("approval approvalstatus").any(|status| wait(status).is_some())
            || (says(fields, PAYMENT_FLAGS, true) && self.minds(&Wait::Payment))
            || (says(fields, "pending ispending pendiente pendente", true) && self.minds(&Wait::Unspecified))
            || (says(fields, "confirmed confirmado confirmada", false) && self.confirms.contains(&Action::Booked))
            || statuses(MESSAGE).any(|message| self.is_told_to_wait(message))
    }

    /// In a sentence, only "awaiting approval" and the like count.
    pub fn is_told_to_wait(&self, text: &str) -> bool {
        let words = Words::of(text);
        let words: Vec<_> = words.iter().filter(|word| !is_in(word, "de da do for auf the a la")).take(200).collect();
        let is_settled = words.iter().any(|word| is_in(word, CONFIRMED) || is_in(word, "no not nao nicht kein*"));
        let awaits = |pair: &[&str]| match pair {
            [first, second] if is_in(first, WAITS) => {
                is_in(second, APPROVAL) || (is_in(second, PAYMENT) && self.minds(&Wait::Payment))
            }
            _ => false,
        };
        !is_settled && words.windows(2).any(awaits)
    }

    fn minds(&self, wait: &Wait) -> bool {
        // A new ticket or order is "pending" by nature, and so is one whose address was just changed.
        let only_records = !self.confirms.is_empty()
            && self.confirms.iter().all(|action| matches!(action, Action::Registered | Action::Sent | Action::Updated));
        match wait {
            Wait::Approval => true,
            Wait::Payment => !self.makes_payment_link,
            Wait::Unspecified => !only_records && !self.makes_payment_link,
        }
    }
}

fn wait(status: &str) -> Option<Wait> {
    let words = Words::of(status);
    if is_in(&fold(status), UNFINISHED) {
        return Some(Wait::Unspecified);
    }
    if words.iter().count() > 5 || words.has(CONFIRMED) || words.has("no not") {
        return None;
    }
    let waits = words.has(WAITS);
    match () {
        () if (waits || words.has(NEEDS)) && words.has(PAYMENT) => Some(Wait::Payment),
        () if (waits || words.has(NEEDS)) && words.has(APPROVAL) => Some(Wait::Approval),
        // An order that awaits its delivery has been paid for.
        () if words.has("ship* deliver* pickup fulfil* envio entrega retiro retirada versand lieferung") => None,
        () => waits.then_some(Wait::Unspecified),
    }
}

pub fn is_wait(status: &str) -> bool {
    wait(status).is_some()
}
