package psgate;

import static java.nio.charset.StandardCharsets.UTF_8;

import javax.transaction.xa.Xid;

/** An XID that reads well in a failure, and can be compared. */
record NamedXid(int format, String global, String branch) implements Xid {
  NamedXid(String global) {
    this(7, global, "b");
  }

  static NamedXid of(Xid xid) {
    return new NamedXid(xid.getFormatId(), new String(xid.getGlobalTransactionId(), UTF_8),
        new String(xid.getBranchQualifier(), UTF_8));
  }

  @Override
  public int getFormatId() {
    return format;
  }

  @Override
  public byte[] getGlobalTransactionId() {
    return global.getBytes(UTF_8);
  }

  @Override
  public byte[] getBranchQualifier() {
    return branch.getBytes(UTF_8);
  }
}
