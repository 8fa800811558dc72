package psgate;

import static psgate.MovePoint.*;

import java.util.function.Consumer;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.postgresql.xa.PGXAConnection;

/** Passes each call on, and tells a watcher of each point that the move has come to. */
record WatchedResource(XAResource real, boolean isFirst, Consumer<MovePoint> watcher) implements XAResource {
  @Override
  public void start(Xid xid, int flags) throws XAException {
    real.start(xid, flags);
    watcher.accept(isFirst ? FIRST_STARTED : SECOND_STARTED);
  }

  @Override
  public void end(Xid xid, int flags) throws XAException {
    real.end(xid, flags);
    watcher.accept(isFirst ? FIRST_ENDED : SECOND_ENDED);
  }

  @Override
  public int prepare(Xid xid) throws XAException {
    int vote = real.prepare(xid);
    watcher.accept(isFirst ? FIRST_PREPARED : SECOND_PREPARED);
    return vote;
  }

  @Override
  public void commit(Xid xid, boolean onePhase) throws XAException {
    if (isFirst) {
      watcher.accept(DECIDED);
    }
    real.commit(xid, onePhase);
    watcher.accept(isFirst ? FIRST_COMMITTED : SECOND_COMMITTED);
  }

  // IBM's client says XAER_RMERR here for a broken connection. Narayana would then leave the branch to an operator.
  @Override
  public void rollback(Xid xid) throws XAException {
    try {
      real.rollback(xid);
    } catch (XAException failure) {
      boolean isBroken = failure.errorCode == XAException.XAER_RMERR && !(real instanceof PGXAConnection);
      throw isBroken ? new XAException(XAException.XAER_RMFAIL) : failure;
    }
  }

  @Override
  public void forget(Xid xid) throws XAException {
    real.forget(xid);
  }

  @Override
  public Xid[] recover(int flags) throws XAException {
    return real.recover(flags);
  }

  @Override
  public boolean isSameRM(XAResource other) throws XAException {
    return other instanceof WatchedResource watched && real.isSameRM(watched.real);
  }

  @Override
  public int getTransactionTimeout() throws XAException {
    return real.getTransactionTimeout();
  }

  @Override
  public boolean setTransactionTimeout(int seconds) throws XAException {
    return real.setTransactionTimeout(seconds);
  }
}
