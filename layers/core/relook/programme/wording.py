"""The words for schedules and months that pages, reports and mail share."""

from datetime import date

from babel.dates import format_date, format_skeleton, get_day_names

from relook.checks.records.schedules import Schedule
from relook.messages import Message
from relook.platform.i18n import _, current_language, translate


def weekday_names() -> list[str]:
    """Short names from Monday on, in the reader's language."""
    names = get_day_names("abbreviated", locale=current_language())
    return [names[day] for day in range(7)]


def month_name(month: str) -> str:
    """Such as "March 2027" for 2027-03."""
    return format_skeleton("yMMMM", date.fromisoformat(f"{month}-01"), locale=current_language())


def day_name(day: date) -> str:
    return format_date(day, "EEE d MMM", locale=current_language())


def schedule_text(schedule: Schedule) -> str:
    if schedule.unit == "day":
        return translate(Message.plural("Each day", "Every {n} days", schedule.every))
    if schedule.unit == "month":
        months = Message.plural("Every month", "Every {n} months", schedule.every)
        return _("{every}, on day {day}", every=translate(months), day=schedule.first_day.day)
    weeks, names = Message.plural("Every week", "Every {n} weeks", schedule.every), weekday_names()
    return f"{translate(weeks)}: {', '.join(names[day] for day in schedule.days_of_week)}"
