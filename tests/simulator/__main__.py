import argparse
import threading

from tests.simulator import Simulator
from tests.simulator.accounts import Account
from tests.simulator.server import PACES

parser = argparse.ArgumentParser(prog="python -m tests.simulator", description="Serve the simulated services.")
parser.add_argument("--port", type=int, default=8900)
parser.add_argument("--speed", type=float, default=1, help="every wait is divided by this")
parser.add_argument("--plant", type=float, default=0, help="the share of drafted sentences that are made wrong")
parser.add_argument("--fail", type=float, default=0, help="the share of requests that fail")
parser.add_argument("--pace", choices=PACES, help="one provider's pace for every model; default: each its own")
parser.add_argument("--tokens-a-minute", type=int, default=0, help="the account's limit, as at OpenAI")
parser.add_argument("--in-flight", type=int, default=0, help="the account's limit, as at GLM")
parser.add_argument("--requests-a-day", type=int, default=0, help="the account's limit, as at Gemini")
args = parser.parse_args()
account = Account(args.tokens_a_minute, args.in_flight, args.requests_a_day)

with Simulator(
    args.port, args.speed, args.plant, args.fail, keep_bodies=False, pace=args.pace, account=account
) as simulator:
    print(" ".join(f"{name}={value}" for name, value in simulator.env().items()), flush=True)
    threading.Event().wait()
